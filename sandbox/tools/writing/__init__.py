"""What the writers of Word files, PDFs and charts share: saving, Markdown, and tables as they are shown."""

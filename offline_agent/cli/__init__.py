"""The Typer commands, a file for each group, and the terminal view. Heavy imports stay inside functions."""

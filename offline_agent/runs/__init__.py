"""What is kept of a run: its event log and its result."""

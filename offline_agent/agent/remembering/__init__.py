"""What a run takes from the memory, and what it teaches it."""

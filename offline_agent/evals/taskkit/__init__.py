"""What a task's scripts can call. It is copied into the sandbox, and imports nothing of the product."""

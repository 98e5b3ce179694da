"""What carries a run: steps, budgets, the check, and going on after a stop."""

"""Stock agents on the same tasks, judges, model and sandbox as offline-agent."""

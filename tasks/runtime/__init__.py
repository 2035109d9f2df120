"""What runs the tasks: caching, worker processes, progress and outcomes."""

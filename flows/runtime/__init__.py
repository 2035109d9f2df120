"""What every flow shares: its run, its output folder and its artifacts."""

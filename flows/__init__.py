"""What users start: Prefect flows, their typed parameters and the command line."""

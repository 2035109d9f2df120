"""One cached Prefect task for each stage: load, compute, save."""

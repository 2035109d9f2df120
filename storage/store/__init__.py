"""The event store: Parquet files by month, and a catalog of what each source observed."""

"""Sources, parsing, the event store and the workspace."""

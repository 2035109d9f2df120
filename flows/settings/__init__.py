"""The typed parameters of each command, shared by the CLI and the forms of the UI."""

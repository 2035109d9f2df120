"""One reader for each kind of file that lists dependencies."""

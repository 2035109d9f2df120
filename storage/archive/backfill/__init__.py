"""Fetching the hours that the store lacks, from the archive, a mirror or a folder."""

"""From the files that list dependencies to the repositories in which those are developed."""

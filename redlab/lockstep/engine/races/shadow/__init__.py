"""Shadow memory: the records of earlier accesses that are kept for each word."""

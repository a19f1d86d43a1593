"""Short records for the usual patterns of access, in place of a history for each word."""

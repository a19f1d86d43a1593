"""Instructions at which threads wait for each other."""

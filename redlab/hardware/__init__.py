"""`make gpu`: compare the checker with a real GPU, time the reductions, and show the results."""

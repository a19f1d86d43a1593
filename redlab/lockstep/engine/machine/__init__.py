"""The compiled interpreter. It runs a launch and announces events, and knows nothing of the checks."""

"""Each kind of reduction: the inputs that break it, and what counts as its right result."""

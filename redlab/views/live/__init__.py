"""What keeps a running notebook's results in step with its parameters and its kernels."""

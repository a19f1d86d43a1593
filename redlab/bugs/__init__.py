"""One module for each upstream change: its buggy and fixed kernels, launches and references."""

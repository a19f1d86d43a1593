"""The front ends, which turn source into a kernel: PTX, source lines and argument layout."""

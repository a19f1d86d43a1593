"""The races of asynchronous copies, and of shared memory that another block reaches."""

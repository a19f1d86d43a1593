"""PyTorch's CUDA device, answered by the emulated one."""

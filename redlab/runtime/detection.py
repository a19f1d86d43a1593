"""Whether Numba can see a GPU."""


def has_gpu() -> bool:
    """Whether Numba sees a GPU. Inside `checking()` the emulated one counts."""
    from numba import cuda

    return bool(cuda.is_available() and len(cuda.gpus))

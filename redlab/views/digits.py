"""Write a recorded value with the digits that it needs. This loads no Matplotlib."""

import numpy as np


def number_text(value: float | None, size: int = 8) -> str:
    """The fewest digits that tell a value from every other of its `size` in bytes."""
    if value is None:
        return "?"
    if isinstance(value, int):
        return str(int(value))
    if size > 4:
        return repr(float(value)).removesuffix(".0")
    # Whole numbers and simple fractions are written out exactly, which NumPy would round.
    is_short = abs(value) < 1e9 and value * 16 % 1 == 0
    return (repr(float(value)) if is_short else str(np.float32(value))).removesuffix(".0")

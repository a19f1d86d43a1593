"""Ways for a reduction to be a little wrong, each as a change to its input."""

import numpy as np

FAULTS = {
    "none": lambda x: x,
    "drops the last": lambda x: x[:-1],
    "drops the first": lambda x: x[1:],
    "doubles the last": lambda x: np.concatenate([x, x[-1:]]),
}

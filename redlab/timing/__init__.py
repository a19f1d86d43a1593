"""Estimate a launch's time on a GPU, from what a sample of its blocks does in the checker.

    sampling.py      chooses blocks, and runs them
    instructions.py  what each instruction costs
    machine_code.py  which branches remain once ptxas has compiled the kernel
    critical_path.py how long a block's slowest warp takes when nothing else is running
    traffic.py       the bytes that pass through L2 and memory
    work.py          those three, put together for one launch
    speeds.py        each GPU's constants
    queueing.py      the model: work and speeds to seconds

docs/reference/timing-model.md describes the model, and gives its error.
"""

_ERROR = "within about 15%"

CAVEAT = (
    "Estimated, not measured. The model is fitted to timings from te42kyfo/gpu-benches. On published"
    f" sums it is {_ERROR}; the manual says what it leaves out."
)
ERROR_TEXT = f"That is not a measurement: on published sums, the estimate is {_ERROR}."

TIE = 0.05  # the model cannot tell apart times that are closer than this

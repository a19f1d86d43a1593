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

CAVEAT = (
    "Estimated, not measured. The model is fitted to timings from te42kyfo/gpu-benches. On published"
    " sums it is within about 15%; the manual says what it leaves out."
)

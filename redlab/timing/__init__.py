"""Estimate a launch's time on a GPU, from what a sample of its blocks does in the checker.

    Which blocks run         sampling.py, grid_boxes.py
    What ptxas makes of it   machine_code.py, known_values.py, instruction_costs.py, resident_blocks.py
    Within a multiprocessor  pipes.py, data_path.py, local_memory.py, paths.py, critical_path.py
    Beyond it                extents.py, reuse.py, traffic.py, contention.py
    All that for one launch  work.py
    From work to seconds     speeds.py, queueing.py
    What users call and get  estimating.py, estimate.py

docs/reference/timing-model.md describes the model, and gives its error.
"""

_ERROR = "typically 10% off, and more than 25% off in one case of six"

CAVEAT = (
    "Estimated, not measured. The model is fitted to timings from te42kyfo/gpu-benches. On published"
    f" kernels it is {_ERROR}; the manual says what it leaves out."
)
ERROR_TEXT = f"That is not a measurement: on published kernels, the estimate is {_ERROR}."

TIE = 0.05  # the model cannot tell apart times that are closer than this
CERTAIN_ENOUGH = 0.01  # sampling stops once the grid's work is known this closely

"""Lower a PTX module to the IR (redlab.ir), and encode that as the arrays that the engine runs."""

from redlab.lockstep.lower.pipeline import LoweredKernel, decode

__all__ = ["LoweredKernel", "decode"]

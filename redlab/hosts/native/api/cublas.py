"""cuBLAS's handles, which programs make even where they compute nothing with them."""

from dataclasses import dataclass

from redlab.hosts.native.call_table import Int, serves
from redlab.hosts.native.cuda_context import Context
from redlab.hosts.native.handles import Handled

_STATUSES = {0: "SUCCESS", 1: "NOT_INITIALIZED", 7: "INVALID_VALUE", 15: "NOT_SUPPORTED"}


@dataclass(eq=False)
class Blas(Handled):
    NOUN = "cuBLAS handle"


@serves("cublasCreate cublasLtCreate")
def create(context: Context, target: int) -> None:
    context.hand_out(target, Blas())


@serves("cublasDestroy cublasLtDestroy", always=True)
def destroy(context: Context, handle: Blas) -> None:
    context.drop(handle)


@serves(
    "cublasSetStream cublasSetMathMode cublasSetPointerMode cublasSetWorkspace cublasSetAtomicsMode"
)
def configure(context: Context, handle: Blas) -> None:
    """These matter only to the calls that compute, which the checker lacks."""


@serves(
    "cublasGetStatusName cublasGetStatusString cublasLtGetStatusName cublasLtGetStatusString",
    always=True,
)
def status_name(context: Context, status: Int) -> int:
    return context.process.lasting(f"CUBLAS_STATUS_{_STATUSES.get(status, status)}".encode())

import pytest
from hypothesis import HealthCheck, settings

from redlab.compilers.mlir.front_end import find_mlir_opt
from redlab.compilers.openmp.device_runtime import has_runtime
from redlab.compilers.openmp.toolchain import find_compiler
from redlab.compilers.programs.openmp_programs import offload_library
from redlab.errors import CompileError
from redlab.lockstep.execution.loader import cache_folder, load_engine

pytest_plugins = ["pytester"]
collect_ignore = ["data", "cases/kernels"]

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def engine_cache():
    load_engine()
    return str(cache_folder().parent)


@pytest.fixture
def mlir_opt():
    try:
        return find_mlir_opt()
    except CompileError:
        pytest.skip("mlir-opt is not installed")


@pytest.fixture
def device_runtime():
    if not has_runtime():
        pytest.skip("LLVM's OpenMP device runtime has not been fetched")


@pytest.fixture
def openmp_compilers(device_runtime):
    try:
        return find_compiler("flang"), find_compiler("clang")
    except CompileError:
        pytest.skip("flang or clang is not installed")


@pytest.fixture
def offloading(openmp_compilers):
    try:
        return [offload_library(compiler) for compiler in openmp_compilers]
    except CompileError:
        pytest.skip("LLVM's libomptarget is not installed")


def pytest_collection_modifyitems(items):
    """The debug build of the engine takes minutes to compile, so no core should start it last."""
    items.sort(key=lambda item: item.path.name != "test_debug_build.py")

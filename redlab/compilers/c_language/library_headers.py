"""Tell the headers of CUDA, C++, PyTorch and CuPy from a user's files, wherever they were installed.

PTX from another machine has only their paths. A project's `include/cuda_utils.h` or
`include/cuda/kernels.cuh` is the user's, so this goes by the names that the toolkit really has.
"""

import re

_FILES = r"""(?:
    sm_\d+_(?:atomic_functions|intrinsics|rt|double_functions)
  | device_(?:atomic_functions|double_functions|functions|launch_parameters)
  | (?:math|common|vector|storage_class)_functions | vector_types | mma | cuComplex
  | (?:texture|surface)_(?:indirect_|fetch_)?functions
  | cuda_(?:fp\d+|bf16|tf32|runtime|device_runtime_api)
  | cuda_(?:pipeline|awbarrier)(?:_helpers|_primitives)?
  | cooperative_groups
  | curand_(?:kernel|normal|uniform|lognormal|poisson|discrete2?|philox4x32_x|mtgp32_kernel)
)\.h(?:pp)?"""
_FOLDERS = r"""
    crt/ | cccl/ | c\+\+/ | [\w-]+/c\+\+/ | nv/(?:target|detail/) | cooperative_groups/
  | cuda/(?:std/|__|\w+$)
"""
_ANYWHERE = r"""
    /cub/(?:agent/|block/|detail/|device/|grid/|iterator/|thread/|warp/|util_)
  | /torch/include/ | /cupy/_core/include/ | /include/thrust/ | /__clang_cuda_\w+\.h$ | /__nv_\w+\.h$
"""
_HEADER = re.compile(rf"/include/(?:{_FILES}$|{_FOLDERS})|{_ANYWHERE}", re.VERBOSE)


def is_library_header(path: str) -> bool:
    return bool(_HEADER.search("/" + re.sub(r"[\\/]+", "/", path)))

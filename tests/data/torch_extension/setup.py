from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension

flags = {"nvcc": ["-O3", "-gencode", "arch=compute_80,code=sm_80"]}
setup(
    name="sums",
    py_modules=[],
    ext_modules=[CUDAExtension("sums", ["sums.cu"], extra_compile_args=flags)],
    cmdclass={"build_ext": BuildExtension},
)

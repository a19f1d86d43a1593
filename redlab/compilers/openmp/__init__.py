"""OpenMP `target` regions in Fortran, C and C++, linked with LLVM's device runtime.

toolchain.py        the user's flang or clang: source to LLVM IR
suffixes.py         the endings of their files
programs.py         runs one of LLVM's programs
device_runtime.py   where the runtime is, and how it is fetched
ir_text.py          the functions and metadata in LLVM IR
regions.py          the target regions in the IR
variables.py        a region's parameters, from debug information
debug_types.py      the types in debug information
flang_maps.py       the parameters that flang's debug information leaves out
clauses.py          what a region's directive asks of the host
lower_bounds.py     where a Fortran allocatable starts
host_variables.py   the module's variables that a launch must set
linking.py          IR and runtime to PTX, with llvmlite_linker.py if LLVM's tools are missing
ptx_edits.py        adds constructors and left-out variables to the PTX
front_end.py        `compile_openmp`, which joins these steps
region_kernel.py    the kernel that `compile_openmp` returns
arguments.py        what libomptarget does at a launch, with mapping.py and environments.py
"""

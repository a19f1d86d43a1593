"""OpenMP `target` regions in Fortran, C and C++, linked with LLVM's device runtime.

toolchain.py       the user's flang or clang: source to LLVM IR
device_runtime.py  where the runtime is, and how it is fetched
regions.py         the target regions in that IR
variables.py       their parameters, from debug information
debug_types.py     the types in that information
clauses.py         what a region's directive asks of the host
lower_bounds.py    where a Fortran allocatable starts
host_variables.py  the module's variables that a launch must set
linking.py         IR and runtime to PTX
ptx_edits.py       constructors and left-out variables, in that PTX
front_end.py       `compile_openmp`, which joins these steps
kernel.py          what it returns
arguments.py       what libomptarget does at a launch, with mapping.py and environments.py
"""

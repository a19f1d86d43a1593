"""The functions of CUDA's runtime and driver, and of the libraries above them, by topic.

Importing a module adds its functions to the table in calls.py.
"""

from redlab.hosts.native.api import (  # noqa: F401
    allocation,
    capture,
    contexts,
    copies,
    devices,
    graph_nodes,
    graphs,
    kernels,
    launching,
    libraries,
    mlir,
    modules,
    openmp,
    pools,
    streams,
    user_objects,
    virtual_memory,
)

"""The functions of CUDA's runtime and driver, and of the libraries above them, by topic.

Importing a module adds its functions to the table in call_table.py.
"""

from redlab.hosts.native.api import (  # noqa: F401
    allocation,
    capture,
    cublas,
    devices,
    driver_contexts,
    graph_calls,
    graph_nodes,
    kernels,
    launch_calls,
    memcpy,
    mlir,
    module_calls,
    openmp,
    pools,
    stream_calls,
    tensor_map_calls,
    user_objects,
    virtual_memory,
)

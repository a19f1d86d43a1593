"""Turn the engine's raw faults and events into findings and a trace."""

from redlab.lockstep.explain import (  # noqa: F401 (they fill the table)
    async_faults,
    control_faults,
    matrix_faults,
    memory_faults,
    tensor_map_faults,
    unsupported_faults,
    warpgroup_faults,
)

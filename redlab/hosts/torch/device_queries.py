"""What `torch.cuda` says about the emulated GPU and its memory."""

import types
import uuid
from typing import Any

from redlab.hosts.native.api.allocation import free_bytes
from redlab.hosts.native.own_process import own_context
from redlab.hosts.torch.cuda_calls import ALLOCATOR
from redlab.model.gpus import WARP_LANES
from redlab.runtime import sessions

_KINDS_OF_BYTES = ("allocated", "active", "requested", "reserved")
_OTHER_KINDS = ("allocation", "active", "segment", "inactive_split", "inactive_split_bytes")


def properties(index: int = 0) -> Any:
    gpu = sessions.current_gpu()
    name = f"redlab {gpu.name.upper()}"
    return types.SimpleNamespace(
        name=name,
        gcnArchName=name,
        uuid=uuid.uuid5(uuid.NAMESPACE_OID, name),
        major=gpu.compute_capability[0],
        minor=gpu.compute_capability[1],
        total_memory=gpu.memory_bytes,
        multi_processor_count=gpu.multiprocessors,
        warp_size=WARP_LANES,
        max_threads_per_block=gpu.max_block_threads,
        max_threads_per_multi_processor=WARP_LANES * gpu.max_resident_warps,
        regs_per_multiprocessor=gpu.multiprocessor_registers,
        shared_memory_per_block=gpu.default_shared_bytes,
        shared_memory_per_block_optin=gpu.max_shared_bytes,
        shared_memory_per_multiprocessor=gpu.multiprocessor_shared_bytes,
        L2_cache_size=gpu.l2_bytes,
        clock_rate=gpu.clock_khz,
        memory_clock_rate=gpu.memory_clock_khz,
        memory_bus_width=gpu.memory_bus_bits,
        is_integrated=0,
        is_multi_gpu_board=0,
        pci_bus_id=1,
        pci_device_id=0,
        pci_domain_id=0,
    )


def free_and_total_bytes(index: int = 0) -> tuple[int, int]:
    return free_bytes(own_context()), sessions.current_gpu().memory_bytes


def memory_statistics(index: int = 0) -> dict[str, Any]:
    """The bytes of the tensors themselves. A real allocator rounds them up, and reserves more."""
    unknown = dict.fromkeys(("current", "peak", "allocated", "freed"), 0)
    used = unknown | {"current": ALLOCATOR.used_bytes, "peak": ALLOCATOR.most_used_bytes}
    pools = dict.fromkeys(("all", "small_pool", "large_pool"), unknown)
    return {
        **{f"{kind}_bytes": pools | {"all": used} for kind in _KINDS_OF_BYTES},
        **dict.fromkeys(_OTHER_KINDS, pools),
        **dict.fromkeys(("oversize_allocations", "oversize_segments"), unknown),
        **dict.fromkeys(("num_ooms", "num_alloc_retries"), 0),
    }


def reset_peak(index: int = 0) -> None:
    ALLOCATOR.most_used_bytes = ALLOCATOR.used_bytes

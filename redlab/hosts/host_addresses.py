"""CPU tensors whose addresses the program has asked for.

Where CPU tensors stand for device memory, a kernel may get such an address in a table.
"""

import weakref
from typing import Any

from redlab.model.footprints import Attachment
from redlab.model.global_memory import Allocation, host_bytes

_storages: weakref.WeakSet[Any] = weakref.WeakSet()


def note_known(storage: Any) -> None:
    _storages.add(storage)


def attachment() -> Attachment | None:
    """What lets one launch reach those tensors."""
    if not _storages:
        return None
    reachable = Attachment()
    for storage in list(_storages):
        data = host_bytes(storage.data_ptr(), storage.nbytes(), owner=storage)
        allocation = Allocation(storage.data_ptr(), data, None, origin="(a tensor from a table)")
        reachable.memory.add_for_addresses(allocation)
    return reachable

"""CuPy's cache of kernels, kept in redlab's, so that a kernel and its source are evicted together."""

import json
import threading

from redlab._support import disk_cache
from redlab.compilers.programs import images


class CupyKernelCache(threading.local):
    """`load` and `save` are the methods of CuPy's cache backends."""

    latest: images.Code | None = None  # what this thread has just compiled, if that is PTX

    def load(self, name: str) -> bytes | None:
        entry = disk_cache.read(disk_cache.key_of("cupy", name))
        if entry is None:
            return None
        header, _, payload = entry.partition(b"\n")
        if fields := json.loads(header):
            code = images.Code(*fields)
            images.remember_for_this_run(code.ptx.encode(), code)
        return payload

    def save(self, name: str, payload: bytes, source: str) -> None:
        header = json.dumps(self.latest).encode()
        disk_cache.write(disk_cache.key_of("cupy", name), header + b"\n" + payload)

"""The small C-like dialect of Numba that the engine is written in. See docs/internals/dialect.md.

The engine passes raw pointers to structs, never NumPy arrays: counting references to arrays
would cost more than most of its functions do.
"""

import os

# A debug build checks every pointer and assertion. It is cached apart from the usual one.
IS_DEBUG = os.environ.get("REDLAB_DEBUG", "") not in ("", "0")

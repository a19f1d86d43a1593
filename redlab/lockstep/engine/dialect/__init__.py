"""The small C-like dialect of Python that the engine is written in. See docs/internals/dialect.md."""

import os

# A debug build checks every pointer and assertion. It is cached apart from the usual one.
IS_DEBUG = os.environ.get("REDLAB_DEBUG", "") not in ("", "0")

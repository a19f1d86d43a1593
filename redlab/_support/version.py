"""The release's number, for `redlab.__version__` and the wheel's metadata."""

VERSION = "0.2.0"

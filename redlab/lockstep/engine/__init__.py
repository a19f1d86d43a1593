"""All of the checker that is compiled, with the structs and tables that it is built from.

The contents of this folder are the key of the engine's cache, so any edit here compiles it again.
"""

"""Translate the dialect to LLVM's IR, and have LLVM make an object file of it.

Every function declares its types, so one pass over its syntax tree does. Nothing here is imported
while the engine is in the cache.
"""

"""The front end for MLIR's `gpu` dialect."""

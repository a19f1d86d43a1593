"""The emulated GPU under native programs, which call it through stand-ins for CUDA's libraries."""

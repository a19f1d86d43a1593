"""NVIDIA's tools: where they are, and what the assembler says of a kernel."""

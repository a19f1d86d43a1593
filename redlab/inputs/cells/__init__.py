"""Kernels from a notebook's cells: `%%cuda`, `%%mlir`, `%%openmp` and `%%ptx`.

magics.py           the four magics and their options
magic_line.py       reads the line that opens a cell
running_cell.py     the cell's own text, its name, and its notebook's folder
cell_languages.py   compiles a cell in each language
cell_variables.py   the variables that kernels are bound to
"""

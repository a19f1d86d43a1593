"""The notebooks' logic: one module or package for each, with its own pictures.

Notebook 08's is in `redlab.campaign`, and notebook 09 only opens `redlab.views.explorer`.
"""

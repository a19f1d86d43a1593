"""Notebook 00: the pictures and sentences under the tour's cells.

The reader edits the tour's kernels, so each of these says what a run gave, and never fails the page.
"""

from redlab.studies.tour.sections import describe, draw, show_sweeps

__all__ = ["describe", "draw", "show_sweeps"]

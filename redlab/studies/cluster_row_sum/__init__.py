"""Notebook 11: a row sum across a cluster, and its pictures."""

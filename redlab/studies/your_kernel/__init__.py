"""Notebook 07: check one or two versions of a user's reduction."""

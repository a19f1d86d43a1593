"""Checks that report faults, other than races. See "Add a check" in docs/internals/recipes.md."""

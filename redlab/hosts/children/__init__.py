"""Check the launches of child processes, and bring their reports to the blocks of the parent."""

"""Check the launches of child processes, and bring their reports to the sessions of the parent."""

"""Happens-before: the order that barriers, fences and mbarriers put accesses in."""

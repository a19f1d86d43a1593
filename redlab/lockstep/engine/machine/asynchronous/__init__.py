"""Asynchronous copies, and the mbarriers that they signal."""

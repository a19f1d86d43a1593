"""Probes record what a launch did, and check nothing."""

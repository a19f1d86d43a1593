"""Reports and findings, with their text, HTML and JSON forms."""

from redlab.findings.counters import Counters
from redlab.findings.finding import KINDS, Finding, Site
from redlab.findings.report import Report

__all__ = ["KINDS", "Counters", "Finding", "Report", "Site"]

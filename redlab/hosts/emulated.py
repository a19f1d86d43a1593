"""The one device that every patched library sees."""

from redlab.hosts import reporting
from redlab.runtime.device import Device

# It outlives a `checking()` block, so that arrays stay usable in the next one.
DEVICE = Device(reporting.report_finding)

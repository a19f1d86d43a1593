"""Hunt compiler bugs with generated reduction kernels, and measure the checker with mutants."""

from redlab.campaign.running import run_campaign
from redlab.campaign.triage import shrink_all

__all__ = ["run_campaign", "shrink_all"]

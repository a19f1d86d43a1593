"""Hunt compiler bugs with generated reduction kernels, and measure the checker with mutants."""

from redlab.campaign.causes import shrink_all
from redlab.campaign.running import run_campaign

__all__ = ["run_campaign", "shrink_all"]

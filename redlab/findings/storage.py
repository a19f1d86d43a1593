"""The formats of stored reports, and findings as JSON. Every released version must keep loading."""

import json
import math
from dataclasses import asdict
from typing import Any

from redlab.errors import RedlabError
from redlab.findings.finding import Finding, Site

FORMAT = "redlab-report"
VERSION = 1
RUN_FORMAT = "redlab-run"
RUN_VERSION = 1


def dump(stored: dict[str, Any]) -> str:
    return json.dumps(stored, indent=1, allow_nan=False)


def require_format(stored: object, name: str, newest: int) -> None:
    if not isinstance(stored, dict) or stored.get("format") != name:
        raise RedlabError(f"this is not in the format {name}")
    if stored.get("version") not in range(1, newest + 1):
        raise RedlabError(
            f"{name} version {stored.get('version')} is unknown; this redlab reads 1 to {newest}"
        )


def finding_as_dict(finding: Finding) -> dict[str, Any]:
    fields = asdict(finding)
    if not finding.schedule:
        del fields["schedule"]
    for site in fields["sites"]:
        if isinstance(site["value"], float) and not math.isfinite(site["value"]):
            site["value"] = str(site["value"])  # JSON has no NaN or infinity
    return fields


def finding_from_dict(fields: dict[str, Any]) -> Finding:
    fields["sites"] = tuple(map(_site, fields["sites"]))
    return Finding(**fields)


def _site(fields: dict[str, Any]) -> Site:
    fields |= {name: fields[name] and tuple(fields[name]) for name in ("thread", "block")}
    if isinstance(fields["value"], str):
        fields["value"] = float(fields["value"])
    return Site(**fields)

def findings(reports):
    return [finding for report in reports for finding in report.findings]


def summary(reports):
    return [(finding.severity, finding.kind) for finding in findings(reports)]


def marked(finding):
    """The comments that end the lines which a finding names, in its order."""
    return [site.source.rpartition("# ")[2] for site in finding.sites if "# " in site.source]

"""Group a campaign's findings by cause, and shrink each group to its smallest kernel and launch.

One symptom, such as a wrong answer, can have several causes. Shrinking tells them apart: the traits
that a kernel keeps are those that the symptom needs. Other kernels with those traits are counted
with it, and the smallest of the rest is shrunk in turn.
"""

import dataclasses
import functools
import os
import re
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from redlab._support.files import write_beside
from redlab.campaign.generators import GENERATORS, AnySpec, CampaignCompiler
from redlab.campaign.trials import CampaignTrial, try_spec

Attempt = Callable[[AnySpec], CampaignTrial]


@dataclass(frozen=True)
class Cause:
    """One reason for which kernels of a campaign failed, with the smallest kernel that shows it."""

    name: str
    kernels: int  # how many of the campaign's show it
    smallest: AnySpec
    trial: CampaignTrial
    reproducer: str  # the text of a file that stands alone
    path: Path | None


def shrink_all(table: pd.DataFrame, folder: str | os.PathLike[str] | None = None) -> list[Cause]:
    """Group the kernels of a campaign's table by cause, and shrink each group to a reproducer.

    With a `folder`, each reproducer is saved there. If a different file has its name already, that
    file is kept, and the reproducer gets a numbered name.
    """
    compiler: CampaignCompiler = table.attrs["compiler"]
    spec_type = GENERATORS[compiler.generator].spec_type
    fields = [field.name for field in dataclasses.fields(spec_type)]
    attempt: Any = functools.cache(functools.partial(try_spec, compiler=compiler))
    causes = []
    for symptom, rows in table.explode("causes").dropna(subset="causes").groupby("causes"):
        specs = [spec_type(**row) for row in rows[fields].to_dict("records")]
        for smallest, count in _tell_apart(specs, symptom, attempt):
            name = symptom + (f", with {' and '.join(smallest.traits)}" if smallest.traits else "")
            trial = attempt(smallest)
            text = _reproducer(name, smallest, trial, compiler)
            path = _save(Path(folder), name, compiler.language.SUFFIX, text) if folder else None
            causes.append(Cause(name, count, smallest, trial, text, path))
    return causes


def _tell_apart(specs: list[AnySpec], symptom: str, attempt: Attempt) -> list[tuple[AnySpec, int]]:
    """The smallest kernel of each cause, and how many of `specs` have that cause."""
    groups: dict[tuple[str, ...], tuple[AnySpec, int]] = {}
    left = sorted(specs, key=lambda spec: (len(spec.traits), spec.size))
    while left:
        smallest = shrink(left[0], symptom, attempt)
        # Shrinking may have swapped a trait for a simpler one, as int8 for int16.
        original = set(left[0].traits)
        kept = set(smallest.traits)
        needed = kept if kept <= original else original
        rest = [spec for spec in left if not needed <= set(spec.traits)]
        smallest, count = groups.get(smallest.traits, (smallest, 0))
        groups[smallest.traits] = (smallest, count + len(left) - len(rest))
        left = rest
    return list(groups.values())


def shrink(spec: AnySpec, symptom: str, attempt: Attempt) -> AnySpec:
    """Take simpler variants for as long as one has the same symptom."""
    while simpler := next((s for s in spec.simpler() if symptom in attempt(s).causes), None):
        spec = simpler
    return spec


def _reproducer(name: str, spec: AnySpec, trial: CampaignTrial, compiler: CampaignCompiler) -> str:
    language = compiler.language
    lines = [name, f"Kernel: {spec}. Compiler: {compiler.description}."]
    if trial.run:
        lines += [*textwrap.wrap(trial.run.launch, 96), f"  {trial.run.command}"]
    lines.append("")
    source = language.source(spec)
    found = f"{trial.report or ''}\n{trial.evidence}".strip().splitlines()
    # The findings go below the kernel, and their line numbers count the lines above it.
    shift = len(lines)
    found = [
        re.sub(
            r"(?:<mlir>|<generated \w+>|region\.\w+):(\d+)",
            lambda m: f"line {int(m[1]) + shift}",
            line,
        )
        for line in found
    ]
    return (
        f"{_as_comments(lines, language.COMMENT)}{source}\n{_as_comments(found, language.COMMENT)}"
    )


def _as_comments(lines: list[str], marker: str) -> str:
    return "".join(f"{marker} {line}".rstrip() + "\n" for line in lines)


def _save(folder: Path, name: str, suffix: str, text: str) -> Path:
    stem = re.sub(r"\W+", "-", name).strip("-")[:80]
    return write_beside(folder / f"{stem}{suffix}", text)


def symptoms(table: pd.DataFrame) -> pd.DataFrame:
    """Count the kernels that show each symptom in a table from `run_campaign`, without shrinking."""
    counts = table.explode("causes").causes.value_counts().sort_index()
    return counts.rename_axis("symptom").reset_index(name="kernels")


def summary(causes: list[Cause]) -> pd.DataFrame:
    columns = ["cause", "kernels", "smallest"]
    return pd.DataFrame([(c.name, c.kernels, str(c.smallest)) for c in causes], columns=columns)

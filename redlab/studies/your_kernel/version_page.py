"""What notebook 07 shows of one or two versions of a user's reduction."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
from IPython.display import display

import redlab
from redlab._support.terminal import printable
from redlab.answers.comparing import call_once
from redlab.answers.operators.operator import Size
from redlab.findings.render import box, escape
from redlab.findings.report import shapes_of
from redlab.model.launch import parse_block
from redlab.model.options import parse_gpu
from redlab.runtime.shape_table import UNCHECKED, block_text, blocks_text
from redlab.studies.your_kernel import verdicts
from redlab.studies.your_kernel.outcomes import (
    ERROR,
    INCOMPLETE,
    NO_ANSWER,
    NOT_RUN,
    PASSES,
    SMALL_GRID,
    WRONG,
    NamedTables,
)
from redlab.studies.your_kernel.versions import Version
from redlab.timing import CAVEAT, ERROR_TEXT, TIE
from redlab.timing.estimate import time_text
from redlab.views import answers as pictures
from redlab.views import charts, page
from redlab.views.page_opening import Opening
from redlab.views.tables import csv_metadata

__all__ = ["VersionPage"]

_LONGEST_LABEL = 40
_LINES = {None: "", 0: "column ", 1: "row "}  # by axis


class VersionPage:
    """The sentences, tables and charts of notebook 07. Each method takes `outcomes.combine`'s table.

    Make it with the versions and the options of `check`, in the cell where the answer is to appear.
    """

    def __init__(self, versions: Mapping[str, Version], **options: Any) -> None:
        self._versions = versions
        self._options = options
        self._gpu = pictures.gpu_text(parse_gpu(options.get("gpu", "h100")).name)
        self._opening = Opening()

    @property
    def subject(self) -> str:
        """The versions' type and operator, as in "float32 sum"."""
        subjects = (
            f"{version.dtype} {_LINES[version.axis]}"
            f"{getattr(version.op, '__name__', version.op) or 'kernel'}"
            for version in self._versions.values()
        )
        return " and ".join(dict.fromkeys(subjects))

    def failures(self, outcomes: pd.DataFrame, answers: NamedTables) -> None:
        """Show each version's smallest finding and wrong answer, and what `verify` saw."""
        for name, rows in outcomes.groupby("name", sort=False):
            if text := self._versions[name].launch_text(_typical_block(rows)):
                page.say(f"{name}: {text}" if len(self._versions) > 1 else text)
        for name, rows in outcomes.sort_values("threads", kind="stable").groupby(
            "name", sort=False
        ):
            for kinds in ([ERROR, INCOMPLETE], [WRONG]):
                for row in rows[rows.outcome.isin(kinds)].head(1).itertuples():
                    self._failure(name, row, answers.get(name))
        if not answers:
            return
        small = outcomes[outcomes.outcome == SMALL_GRID]
        covered = {
            name: table[~table.block.isin(small.block[small["name"] == name])]
            for name, table in answers.items()
        }
        if len(small):
            page.say(
                f"The grid is too small to tell at block {blocks_text(dict.fromkeys(small.block))}."
            )
        if any(map(len, covered.values())):
            page.heading("The shapes that were verified", 3)
            page.table(_answers_table(covered), "answers")
        if pictures.has_picture(answers):
            page.chart(pictures.strips(answers, self.subject), "counts")

    def _failure(self, name: str, row: Any, answers: pd.DataFrame | None, size: Size = 0) -> None:
        """Show why a row fails. `size` is the input's length, if it fails at that one only."""
        version = self._versions[name]
        block = block_text(row.block)
        if row.outcome != WRONG and (report := version.smallest_failure(row.block)):
            page.heading(f"{name}: the smallest launch that fails is {shapes_of(report)}", 3)
            display(report)
        elif row.outcome == INCOMPLETE and not row.error:
            page.say(f"{name} launches no kernel on the checker at block {block}.")
        elif not version.op:
            x, _ = version.timed_input(size or version.to_survey(row.block)[0])
            reports = call_once(version.reduction, x, row.block, **self._options).all_reports
            page.heading(f"{name}: block {block} fails on {x.size:,} elements", 3)
            display(*[report for report in reports if report.verdict != "clean"][:1])
        else:
            what = "gives a wrong answer" if row.outcome == WRONG else "fails"
            # Smaller blocks may fail too, if it took a closer look to see the fault.
            tried = "" if row.found_by == "sweep" else " verified"
            page.heading(f"{name}: the smallest{tried} block that {what} is {block}", 3)
            self._diagnosis(version, row, answers, size)

    def _diagnosis(
        self, version: Version, row: Any, answers: pd.DataFrame | None, size: Size
    ) -> None:
        def verified(sizes: Any) -> pd.DataFrame:
            keywords = {"blocks": [row.block], "sizes": sizes, "dtype": version.dtype}
            keywords |= {"axis": version.axis, **self._options}
            return redlab.verify(version.reduction, version.op, **keywords)

        if size:
            table = verified([size])
        elif answers is not None and row.block in list(answers.block):
            table = answers[answers.block.isin([row.block])]
        else:
            table = verified(version.sizes)
        if table.correct.all() and (table.verdict == "clean").all():
            table = verified(version.to_survey(row.block)[:2])  # only the sweep's input fails
        examples = [each for each in table.attrs["examples"] if each["row"] in table.index]
        title = "wrong answer" if row.outcome == WRONG else row.outcome
        lines = [table.diagnosis.iloc[0] or "It did not happen again when it was tried once more."]
        for example in examples:
            lines += [
                f"{part + ':':<9} {example[part]}" for part in ("input", "result", "expected")
            ]
        html = f"<b>{title}</b>: " + "<br>".join(map(escape, lines))
        shown = box("error", f'<span style="white-space:pre-wrap">{html}</span>')
        text = printable(f"{title}: " + "\n".join(lines))
        display({"text/html": shown, "text/plain": text}, raw=True)

    def times(self, outcomes: pd.DataFrame, blocks: Sequence[Any], size: Size) -> None:
        """Chart the estimated times at these blocks, and show what only the timed input broke."""
        late = outcomes[outcomes.found_by == "compare"].sort_values("threads", kind="stable")
        for row in late.drop_duplicates("name").itertuples():
            self._failure(row.name, row, None, size)
        closer = outcomes[outcomes.block.isin(blocks)]
        untimed = closer[(closer.outcome == PASSES) & closer.estimated_seconds.isna()]
        for name, rows in untimed.groupby("name", sort=False):
            page.say(
                " ".join([f"{name} has no estimate for some shapes.", *verdicts.reasons(rows)])
            )
        timed = closer.dropna(subset="estimated_seconds")
        if timed.empty:
            page.say("No time is offered, since no shape passes and has an estimate.")
            return
        amount = self._amount(timed, size) or "the input as described"
        if len(closer) > 1:
            title = f"{self.subject} of {amount} on the {self._gpu}"
            page.chart(pictures.times(closer.drop(columns="found_by"), title), "estimated-times")
        page.note(CAVEAT)

    def _amount(self, timed: pd.DataFrame, size: Size) -> str:
        """The input of all these rows, as in "1,024 elements", or "" if they differ in it."""
        pairs = zip(timed["name"], timed.block, strict=True)
        lengths = {self._versions[name].fixed_size(block) or size for name, block in pairs}
        if len(lengths) > 1:
            return ""
        (length,) = lengths
        if isinstance(length, tuple):
            return "a {:,} × {:,} matrix".format(*length)
        return "the input as described" if length == 1 else f"{length:,} elements"

    def choice(
        self, outcomes: pd.DataFrame, ties: pd.DataFrame, best: pd.DataFrame, size: Size
    ) -> None:
        """Show the row that is `best` for each version, with its `ties` and its hottest lines."""
        if best.empty:
            return
        if self._amount(outcomes.dropna(subset="estimated_seconds"), size):
            page.table(_choice_table(ties, best), "recommended")
        page.heading("Where the instructions go")
        for row in best.sort_index().itertuples():
            version = self._versions[row.name]
            x, _ = version.timed_input(size)
            reports = call_once(version.reduction, x, row.block, **self._options).reports
            page.say(
                f"These lines of {row.name} issue the most warp instructions at block"
                f" {block_text(row.block)}. The figures are counts, not times."
            )
            suffix = "" if row.name == next(iter(self._versions)) else "-second"
            page.table(pictures.hottest_lines(reports), f"hot-lines{suffix}")

    def answer(self, outcomes: pd.DataFrame, best: pd.DataFrame, size: Size) -> None:
        """Fill in the answer at the top: whether each version is right, and which shape to use."""
        clauses = []
        paragraphs = []
        for name, rows in outcomes.groupby("name", sort=False):
            version = self._versions[name]
            clauses.append(verdicts.verdict(name, rows, is_judged=bool(version.op)))
            if self._misfit(name, rows):
                clauses[-1] += ", with a launch that may not suit it"
            paragraphs.append(" ".join(self._remarks(name, rows)))
        headline = "; ".join(clauses) + "."
        unnamed = {
            text.replace(name, "Each", 1)
            for name, text in zip(self._versions, paragraphs, strict=True)
        }
        if len(paragraphs) > len(unnamed) and min(unnamed).startswith("Each"):
            paragraphs = list(unnamed)
        amount = (
            self._amount(outcomes.dropna(subset="estimated_seconds"), size) if len(best) else ""
        )
        is_judged = all(version.op for version in self._versions.values())
        ran = verdicts.launchable(outcomes)
        if amount and is_judged and (ran.outcome == PASSES).all():
            fastest = best.loc[best.estimated_seconds.idxmin()]
            which = f"{fastest['name']} at " if len(self._versions) > 1 else ""
            headline += f" Use {which}block {block_text(fastest.block)}." if len(ran) > 1 else ""
        paragraphs = [*filter(None, paragraphs), self._advice(ran, best, amount)]
        strips = self._strips(outcomes)
        self._opening.fill(headline, paragraphs, strips, "shapes")
        if strips is None:  # a report saves the table all the same
            saved = {page.METADATA_KEY: csv_metadata(outcomes, "shapes")}
            display({"text/html": "", "text/plain": ""}, metadata=saved, raw=True)

    def _misfit(self, name: str, rows: pd.DataFrame) -> str:
        failing = rows[rows.outcome.isin([ERROR, WRONG])]
        return self._versions[name].misfit(_typical_block(failing)) if len(failing) else ""

    def _remarks(self, name: str, rows: pd.DataFrame) -> list[str]:
        version = self._versions[name]
        sentences = verdicts.details(name, rows)
        if misfit := self._misfit(name, rows):
            sentences.append(
                f"The fault may lie in how the launch of {name} is described. {misfit}"
            )
        if not version.op:
            sentences.append(
                f"The answers of {name} are not judged, as {version.unjudged}. To have them judged,"
                " set 'operator', or write a function reduction(x, block) in a .py file."
            )
        return sentences

    def _advice(self, ran: pd.DataFrame, best: pd.DataFrame, amount: str) -> str:
        if best.empty:
            return (
                "No shape is recommended, since none of those verified passes and has an estimate."
            )
        if not amount:
            return (
                "No shape is recommended, as the input's length changes with the block. Describe it"
                " with 'size', or give the kernel more than one block."
            )
        # A version that passes everywhere is chosen over a faster one that does not.
        has_faults = best["name"].isin(ran["name"][ran.outcome != PASSES])
        ranked = best.assign(has_faults=has_faults).sort_values(["has_faults", "estimated_seconds"])
        chosen, *others = ranked.itertuples()
        which = f"{chosen.name} at " if len(self._versions) > 1 else ""
        text = (
            f"Of the verified shapes that pass, the choice is {which}block {block_text(chosen.block)}:"
            f" an estimated {time_text(chosen.estimated_seconds)} for {amount} on the {self._gpu}."
        )
        for other in others:
            ratio = other.estimated_seconds / chosen.estimated_seconds
            takes = "ties with it" if abs(ratio - 1) <= TIE else f"takes {ratio:.3g} times as long"
            text += f" At its own best block of {block_text(other.block)}, {other.name} {takes}."
        text += f" {ERROR_TEXT}"
        if chosen.limited_by == "launch":
            text += " At this size the launch itself is the limit, so another shape may suit a longer input."
        return text

    def _strips(self, outcomes: pd.DataFrame) -> charts.Drawn | None:
        """Each version's outcome at each shape, unless that would be all of one colour."""
        ran = verdicts.launchable(outcomes)
        if ran.outcome.nunique() == 1:
            return None
        drawn = outcomes.copy()
        # Whether a launch with a finding also gives a wrong answer is a matter of luck.
        drawn["correct"] = [False if outcome == WRONG else None for outcome in drawn.outcome]
        drawn.loc[drawn.outcome == WRONG, "verdict"] = "clean"
        drawn.loc[drawn.outcome.isin([SMALL_GRID, NO_ANSWER]), "verdict"] = UNCHECKED
        for _, rows in outcomes.groupby("name"):
            if verdicts.was_missed(rows):
                is_unsure = (rows.outcome == PASSES) & rows.estimated_seconds.isna()
                drawn.loc[rows.index[is_unsure], "verdict"] = UNCHECKED
        labels = drawn["name"].str[:_LONGEST_LABEL]
        if labels.nunique() == len(self._versions):
            drawn["name"] = labels
        passing = (drawn.verdict == "clean") & (drawn.outcome == PASSES)
        title = f"{self.subject}: {passing.sum():,} of {len(drawn):,} block shapes pass"
        if len(self._versions) > 1:
            counts = passing.groupby(drawn["name"], sort=False).sum()
            each = " and ".join(f"{name} passes at {count:,}" for name, count in counts.items())
            title = f"{self.subject}: of {drawn.block.nunique():,} block shapes, {each}"
        figure, _ = charts.shape_map(drawn, title)
        return figure, outcomes


def _typical_block(rows: pd.DataFrame) -> Any:
    """A block that ran, of whole warps if there is one."""
    ran = rows[rows.outcome != NOT_RUN]
    return parse_block(
        pd.concat([ran[ran.threads % 32 == 0], ran, verdicts.launchable(rows)]).block.iloc[0]
    )


def _answers_table(answers: NamedTables) -> pd.DataFrame:
    """`verify`'s tables in one, with a row for the blocks that are alike."""
    columns = ["verdict", "correct", "repeats", "diagnosis"]
    rows = []
    for name, table in answers.items():
        for _, alike in table.groupby(columns, sort=False, dropna=False):
            first = alike.iloc[0][columns].to_dict()
            rows.append({"version": name, "blocks": blocks_text(alike.block)} | first)
    shown = pd.DataFrame(rows)
    unwanted = ["version"] * (len(answers) == 1) + ["diagnosis"] * (not shown.diagnosis.any())
    return shown.drop(columns=unwanted)


def _choice_table(ties: pd.DataFrame, best: pd.DataFrame) -> pd.DataFrame:
    others = ties.drop(best.index)
    return pd.DataFrame(
        {
            "version": row.name,
            "block": block_text(row.block),
            "estimated time": time_text(row.estimated_seconds),
            "limited by": row.limited_by,
            "ties with": blocks_text(others.block[others["name"] == row.name]),
        }
        for row in best.itertuples()
    )

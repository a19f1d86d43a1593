"""A statement that a run bears out or does not, and the table of a page's evidence."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

from redlab.errors import RedlabError
from redlab.views.style import GREEN, QUIET_TEXT, RED

# What a claim can rest on, strongest first
EVIDENCE = {"compiler": "unedited compiler", "edit": "edited output", "model": "our model"}

_MEANINGS = {
    "compiler": "a real compiler's output or message, as it came",
    "edit": "a real compiler's output, after a small edit of ours",
    "model": "code that we wrote, which proves nothing about a compiler",
}
_BADGE = (
    "border:1px solid #8888;border-radius:9px;padding:0 7px;font-size:12px;display:inline-block"
)


@dataclass(frozen=True)
class Claim:
    """A row of `page.evidence`.

    Attributes:
        holds: Whether the runs bear the statement out.
        statement: A full sentence.
        shows: "bug" or "fix", for the report's index.
        rests_on: "compiler" (its output, unedited), "edit" (its output after an edit of ours) or
            "model" (our own code).
        via: The compilers, as in "LLVM 22.1.8".
        otherwise: For a claim about a cell that the reader may edit: what to say in its place if it
            does not hold. Such a claim never fails the notebook.
    """

    holds: Any
    statement: str
    shows: str = ""
    rests_on: str = ""
    via: str = ""
    otherwise: str = ""

    def __post_init__(self) -> None:
        if self.rests_on and self.rests_on not in EVIDENCE:
            kinds = ", ".join(EVIDENCE)
            raise RedlabError(f"rests_on must be one of {kinds}, not {self.rests_on!r:.60}")


def fails(claim: Claim) -> bool:
    return not claim.holds and not claim.otherwise


def basis_text(claim: Claim) -> str:
    """What a claim rests on, as in "edited output: LLVM 22.1.8"."""
    return ": ".join(filter(None, (EVIDENCE.get(claim.rests_on), claim.via)))


def claim_metadata(claim: Claim) -> dict[str, Any]:
    """What `redlab report` reads of a claim."""
    about = {"claim": claim.statement, "holds": bool(claim.holds), "shows": claim.shows}
    return about | ({"rests_on": claim.rests_on, "via": claim.via} if claim.rests_on else {})


def _wording(claim: Claim) -> tuple[str, str, str]:
    """The mark, its colour, and the sentence that follows it."""
    if claim.holds:
        return "✓", GREEN, claim.statement
    if claim.otherwise:
        return "–", QUIET_TEXT, claim.otherwise
    return "✗ Does not hold:", RED, claim.statement


def claim_text(claim: Claim) -> str:
    mark, _, sentence = _wording(claim)
    return f"{mark} {sentence}" + (f" [{basis_text(claim)}]" if claim.rests_on else "")


def _sentence_html(claim: Claim) -> str:
    mark, colour, sentence = _wording(claim)
    return f'<b style="color:{colour}">{mark}</b> {escape(sentence)}'


def claim_html(claim: Claim) -> str:
    badge = f' <span style="{_BADGE}">{escape(basis_text(claim))}</span>' if claim.rests_on else ""
    return _sentence_html(claim) + badge


def evidence_html(claims: Sequence[Claim]) -> str:
    """A table of the claims, and under it the meaning of each kind of evidence that they use."""
    rows = "".join(
        f"<tr><td>{_sentence_html(claim)}</td><td>{escape(basis_text(claim))}</td></tr>"
        for claim in claims
    )
    used = {claim.rests_on for claim in claims}
    key = " ".join(
        f"<b>{EVIDENCE[kind].capitalize()}:</b> {meaning}."
        for kind, meaning in _MEANINGS.items()
        if kind in used
    )
    return (
        f"<table><thead><tr><th>What the runs show</th><th>Rests on</th></tr></thead>"
        f"<tbody>{rows}</tbody></table>"
        f'<p style="color:{QUIET_TEXT};font-size:13px">{key} Nothing in this table ran on a GPU.</p>'
    )

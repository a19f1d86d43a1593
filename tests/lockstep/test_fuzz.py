"""Mutated PTX ends in a report or a RedlabError, and touches nothing outside its arguments."""

import os
import random
import re
from pathlib import Path

import numpy as np
import pytest

import redlab
from redlab import ptx
from redlab._support.bundle import COMPILER_OUTPUT
from redlab._support.source_text import SourceText
from redlab.compilers.nvidia import binary_tools
from redlab.compilers.nvidia.assembler import check_syntax
from redlab.findings import KINDS
from tests.lockstep.test_rules import FACTORIAL, LOCKED, RULES
from tests.support import kernel_text

ROUNDS = int(os.environ.get("REDLAB_FUZZ_ROUNDS", 150))
GUARD = 0x5A5A5A5A
SEEDS = [
    ((COMPILER_OUTPUT / "mlir" / "output" / "block_sum_22.ptx").read_text(), "block_sum"),
    (Path(__file__).parents[1].joinpath("data", "dynamic_stack.ptx").read_text(), "dynamic_stack"),
]
SEEDS += [
    (kernel_text("call (%r1), factorial, (%t); st.global.u32 [%ct], %r1;", FACTORIAL), "k"),
    (kernel_text(LOCKED.format(acquire="membar.gl;", release="fence.sc.cta;")), "k"),
    (
        kernel_text("\n".join(b for b, *_ in RULES.values() if ":" not in b and "trap" not in b)),
        "k",
    ),
    (Path(__file__).parents[1].joinpath("data", "triton_softmax.ptx").read_text(), "softmax"),
]
NUMBERS = [
    "0",
    "1",
    "-1",
    "3",
    "31",
    "33",
    "4096",
    "2147483647",
    "4294967296",
    "0x7fffffffffffffff",
    "1.5",
]


def mutate(text, rng):
    tokens = re.findall(r"%?\w+|\s+|.", text)
    for _ in range(rng.choice([1, 1, 2, 4])):
        index, other = (
            rng.choice([i for i, t in enumerate(tokens) if t.strip()]) for _ in range(2)
        )
        token = tokens[index]
        alike = [t for t in tokens if t[:2] == token[:2] or (t.isalpha() and token.isalpha())]
        choices = NUMBERS if token[0].isdigit() else alike
        tokens[index] = (
            rng.choice(choices) if rng.random() < 0.8 else rng.choice(["", tokens[other]])
        )
    return "".join(tokens)[: rng.randrange(len(text)) if rng.random() < 0.03 else None]


def launch(text, entry, seed):
    """Returns the report or the refusal, and the memory: two arguments between three guards."""
    extra = (40, 0, 0) if entry == "softmax" else ()
    block = {"softmax": 128, "dynamic_stack": 32}.get(entry, 40)
    memory = np.zeros((5, 256), np.int32)
    memory[::2] = GUARD
    options = {"seed": seed, "max_steps": 20_000, "shared_bytes": 64, "trace": True}
    try:
        kernel = redlab.load_ptx(text, entry)
        return redlab.check(kernel, 2, block, (memory[1], memory[3], *extra), **options), memory
    except redlab.RedlabError as refusal:
        return refusal, memory


def require_coherent(report, text):
    kinds = {finding.kind for finding in report.findings}
    assert kinds <= set(KINDS)
    if report.verdict == "incomplete":
        assert kinds & {"unsupported", "hang"}, "a run that was cut short must say why"
    if report.verdict == "clean":
        assert not kinds & {"unsupported", "hang", "trap", "out-of-bounds", "misaligned"}
    for finding in report.findings:
        assert finding.message and finding.sites and finding.count >= 1
        for site in finding.sites:
            assert site.file != "<ptx>" or 1 <= site.line <= text.count("\n") + 1


@pytest.mark.parametrize("number", range(len(SEEDS)))
def test_a_mutant_ends_in_a_coherent_report_or_a_refusal(number, monkeypatch):
    """The assembler is off, since most mutants are invalid and would never reach the engine."""
    monkeypatch.setattr(binary_tools, "are_installed", lambda: False)
    text, entry = SEEDS[number]
    rng = random.Random(number)
    reports = []
    for turn in range(ROUNDS):
        mutant = mutate(text, rng)
        seed = rng.choice([None, 1])
        outcome, memory = launch(mutant, entry, seed)
        assert (memory[::2] == GUARD).all()
        if isinstance(outcome, redlab.RedlabError):
            assert not memory[1::2].any(), "a refusal must come before any store"
            continue
        require_coherent(outcome, mutant)
        reports.append(str(outcome))
        if turn % 10 == 0:
            again, memory_again = launch(mutant, entry, seed)
            assert str(again) == str(outcome) and (memory_again == memory).all()
            assert str(redlab.Report.from_json(outcome.to_json())) == str(outcome)
    assert len(reports) > ROUNDS // 5 and len(set(reports)) > 1


@pytest.mark.parametrize("number", range(len(SEEDS)))
def test_the_parser_reads_the_mutants_that_the_assembler_accepts(number):
    rng = random.Random(number)
    for _ in range(ROUNDS // 3):
        source = SourceText("<ptx>", mutate(SEEDS[number][0], rng))
        try:
            ptx.parse(source.text)
        except redlab.RedlabError as error:
            assert "limit" in str(error) or not check_syntax((source,)).is_valid

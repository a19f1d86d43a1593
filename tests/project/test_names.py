"""A name means one thing, and the types that users receive can be imported from `redlab`."""

import ast
import inspect
from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest

import redlab

PACKAGE = Path(redlab.__file__).parent
FILES = sorted(PACKAGE.rglob("*.py"))
# Each front end or host has its own module of these names, and they do the same job in each.
ROLES = {"__init__", "__main__", "arguments", "driverless", "front_end", "patches"}
ROLES |= {"launches", "stream_calls"}
# Studies have theirs too.
ROLES |= {"compiled", "evidence", "model", "picture", "sections"}


def repeated(named_files):
    homes = defaultdict(list)
    for name, file in named_files:
        homes[name].append(str(file.relative_to(PACKAGE)))
    return {name: files for name, files in homes.items() if len(files) > 1}


def test_no_two_modules_share_a_name_unless_they_share_a_role():
    assert repeated((file.stem, file) for file in FILES if file.stem not in ROLES) == {}


def test_no_two_public_classes_share_a_name():
    classes = [
        (node.name, file)
        for file in FILES
        for node in ast.parse(file.read_text(encoding="utf-8")).body
        if isinstance(node, ast.ClassDef) and not node.name.startswith("_")
    ]
    assert len(classes) > 100
    assert repeated(classes) == {}


@pytest.mark.parametrize("name", redlab.__all__)
def test_each_exported_name_is_there_with_a_docstring_of_its_own(name):
    exported = getattr(redlab, name)
    assert exported.__name__ == name
    assert not inspect.getdoc(exported).startswith(f"{name}(")  # as a dataclass makes one up


def test_the_types_that_users_receive_are_exported():
    kernel = redlab.compile_cuda(source="__global__ void k(int *x) { x[0] = threadIdx.x; }")
    launch = (kernel, 1, 32, (np.zeros(1, np.int32),))
    report = redlab.check(*launch, trace=True)
    finding = report.findings[0]
    estimate = redlab.estimate(*launch)
    for received in (
        kernel,
        report,
        report.counters,
        report.trace,
        finding,
        *finding.sites,
        estimate,
    ):
        assert type(received) is getattr(redlab, type(received).__name__)
    assert redlab.Estimate.from_json(estimate.to_json()) == estimate
    assert redlab.load_ptx(source=kernel.ptx).name == "k"

"""Options are real parameters, and an open session supplies those that are left out."""

import inspect
import threading

import numpy as np
import pytest
from numba import cuda

import redlab
from redlab.model.options import AMBIENT, OPTION_NAMES, Options, parse_options
from redlab.runtime.watching import Watcher, watching

FUNCTIONS = ["check", "sweep", "checking", "verify", "compare", "estimate"]
UNUSUAL = {
    "seed": 7,
    "schedules": 2,
    "strict": True,
    "gpu": "a100",
    "stack_bytes": 2048,
    "ignore": "hang",
    "max_steps": 100_000,
    "max_memory": 1 << 29,
}


@cuda.jit
def raise_flag(flag):
    """Every thread stores the same value, which only `strict` calls a race."""
    flag[0] = 1


def flag_reduction(x, block):
    redlab.check(raise_flag, 1, block, (np.zeros(1),))
    return x.sum()


def verdict_by(name, **options):
    if name == "check":
        return redlab.check(raise_flag, 1, 64, (np.zeros(1),), **options).verdict
    if name == "sweep":
        table = redlab.sweep(raise_flag, [64], lambda grid, block: (np.zeros(1),), **options)
    elif name == "verify":
        table = redlab.verify(flag_reduction, blocks=[64], sizes=[4], **options)
    else:
        table = redlab.compare({"flag": flag_reduction}, np.ones(4), blocks=[64], **options)
    return table.verdict[0]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_every_option_is_a_typed_keyword_parameter(name):
    parameters = inspect.signature(getattr(redlab, name)).parameters
    assert not any(each.kind is each.VAR_KEYWORD for each in parameters.values())
    for option in OPTION_NAMES:
        parameter = parameters[option]
        assert parameter.kind is parameter.KEYWORD_ONLY
        assert parameter.default is AMBIENT
        assert parameter.annotation is not parameter.empty


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_misspelt_option_is_refused_with_the_list_of_options(name):
    with pytest.raises(redlab.RedlabError, match="unknown option 'strcit'.* strict, gpu"):
        getattr(redlab, name)(strcit=True)


@pytest.mark.parametrize("name", FUNCTIONS)
@pytest.mark.parametrize("option", OPTION_NAMES)
def test_each_function_passes_each_option_on(name, option):
    required = {
        "check": ((raise_flag, 1, 1, ()), {}),
        "estimate": ((raise_flag, 1, 1, ()), {}),
        "sweep": ((raise_flag, [1], lambda grid, block: ()), {}),
        "checking": ((), {}),
        "verify": ((flag_reduction,), {"blocks": [1]}),
        "compare": (({"flag": flag_reduction}, np.ones(1)), {"blocks": [1]}),
    }
    args, keywords = required[name]
    with pytest.raises(redlab.RedlabError, match=option):
        getattr(redlab, name)(*args, **keywords, **{option: 0.5})


@pytest.mark.parametrize("name", ["check", "sweep", "verify", "compare"])
def test_a_strict_block_makes_a_call_strict_unless_the_call_says_otherwise(name):
    with redlab.checking(strict=True):
        assert verdict_by(name) == "error"
        assert verdict_by(name, strict=False) == "clean"
    assert verdict_by(name) == "clean"


def options_of_check(**given):
    seen = []

    class Recorder(Watcher):
        def starts(self, launch):
            seen.append(launch.options)

    with watching(Recorder()):
        redlab.check(raise_flag, 1, 1, (np.zeros(1),), **given)
    return seen[0]


def test_check_takes_every_option_from_the_block():
    assert set(UNUSUAL) == set(OPTION_NAMES)
    with redlab.checking(**UNUSUAL):
        assert options_of_check() == parse_options(UNUSUAL) != Options()


def test_an_explicit_none_overrules_the_blocks_seed_and_schedules():
    with redlab.checking(seed=3, schedules=4):
        assert options_of_check(seed=None, schedules=None) == Options()


def test_estimate_takes_the_blocks_gpu():
    with redlab.checking(gpu="a100"):
        assert redlab.estimate(raise_flag, 1, 1, (np.zeros(1),)).gpu == "a100"


def test_check_in_nested_blocks_is_as_strict_as_either_but_ignores_only_as_the_inner_does():
    with redlab.checking(strict=True, ignore="race"), redlab.checking():
        assert verdict_by("check") == "error"


def test_check_keeps_its_report_from_the_block():
    with redlab.checking(strict=True) as reports:
        assert verdict_by("check") == "error"
    assert reports == []


def test_a_block_inside_a_verified_function_inherits_the_options_of_verify():
    seeds = set()

    def reduction(x, block):
        with redlab.checking():
            seeds.add(options_of_check().seed)
        return x.sum()

    redlab.compare({"nested": reduction}, np.ones(1), blocks=[1], seed=5)
    assert seeds == {5}


def test_a_block_gives_its_options_to_its_workers_but_not_to_a_sibling_thread():
    is_open = threading.Event()
    may_close = threading.Event()
    verdicts = {}

    def check_as(name):
        verdicts[name] = verdict_by("check")

    def open_strict_block():
        with redlab.checking(strict=True):
            worker = threading.Thread(target=check_as, args=["worker"])
            worker.start()
            worker.join()
            is_open.set()
            may_close.wait()

    opener = threading.Thread(target=open_strict_block)
    opener.start()
    try:
        assert is_open.wait(120)
        check_as("main")
    finally:
        may_close.set()
        opener.join()
    assert verdicts == {"worker": "error", "main": "clean"}

"""Every signature that the manual shows is the code's, and every call that it shows fits one."""

import ast
import builtins
import functools
import importlib
import inspect
import re
import runpy

import pytest

from tests.project.pages import DOCS, PAGES, examples, inline_code, name_of, read

GENERATOR = runpy.run_path(str(DOCS / "generate_api.py"))

# Functions that pages show with their parameters, and that are not of redlab's API: a reader's
# own, those of other libraries and languages, and the engine's.
OTHER_FUNCTIONS = {
    *("arguments", "expected", "probe", "reduction", "symbols"),
    *("atomic", "combine", "describe"),
    *("cuda.to_device", "event.record", "event.wait", "int64", "np.array", "np.asarray", "print"),
    *("a", "map", "schedule"),
    *("attach", "address", "bounded", "ctype", "is_null", "pointer_to"),
}


@functools.cache
def api():
    """Each public function, class and method, by every ending of its dotted name."""
    things = {}
    for module in GENERATOR["MODULES"]:
        for name in GENERATOR["public_names"](module):
            thing = getattr(importlib.import_module(module), name)
            things[f"{module}.{name}"] = thing
            if inspect.isclass(thing):
                methods = inspect.getmembers(thing, inspect.isroutine)
                things |= {f"{module}.{name}.{own}": method for own, method in methods}
    endings = {}
    for name, thing in things.items():
        parts = name.split(".")
        for start in range(len(parts)):
            endings.setdefault(".".join(parts[start:]), thing)
    return endings


def real_signature(thing):
    """Without annotations, `self`, and the argument that Numba passes to an intrinsic."""
    is_intrinsic = type(thing).__name__ == "_Intrinsic"
    parameters = list(inspect.signature(thing).parameters.values())[is_intrinsic:]
    return inspect.Signature(
        [item.replace(annotation=item.empty) for item in parameters if item.name != "self"]
    )


def as_signature(rest, module):
    """The signature that follows a name, or None if that text is a call.

    Text such as `(strict=True)` could be either. It is a call unless a parameter has no default,
    or there is a star or a result's type. Defaults may use the names of `module`.
    """
    try:
        (definition,) = ast.parse(f"def shown{rest}: ...").body
    except SyntaxError:
        return None
    given = definition.args
    has_required = len(given.args) > len(given.defaults)
    has_star = given.kwonlyargs or given.vararg or given.kwarg
    if not (has_required or has_star or definition.returns):
        return None
    scope = dict(vars(module))
    exec(f"from __future__ import annotations\ndef shown{rest}: ...", scope)
    return real_signature(scope["shown"])


def fault_in(text):
    """What is wrong with a piece of code, if it is a signature or a call of redlab's API."""
    found = re.fullmatch(r"([A-Za-z][\w.]*)(\(.*\)(?: -> .*)?)", text.strip(), re.DOTALL)
    if not found or found[1] in OTHER_FUNCTIONS:
        return None
    name, rest = found.groups()
    thing = api().get(name)
    shown = as_signature(rest, inspect.getmodule(thing) or builtins)
    if thing is None:
        is_ours = shown is not None or name.startswith("redlab.")
        return f"{name} is neither in the API nor in OTHER_FUNCTIONS" if is_ours else None
    real = real_signature(thing)
    if shown is not None:
        # As text, since signatures compare equal whatever the order of their keywords.
        return None if str(shown) == str(real) else f"the page has {name}{shown}, the code {real}"
    call = ast.parse(text, mode="eval").body
    try:
        real.bind(*call.args, **{keyword.arg: keyword.value for keyword in call.keywords})
    except TypeError as error:
        return f"{text}: {error}"
    return None


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_signatures_and_calls_agree_with_the_code(page):
    text = read(page)
    blocks = [example.code for example in examples(text) if example.language == "signature"]
    assert list(filter(None, map(fault_in, inline_code(text) + blocks))) == []


@pytest.mark.parametrize(
    "text",
    [
        "warp_reduce(values, op, lanes=0)",
        "warp_reduce(op, value, lanes=0)",
        "warp_reduce(value, op)",
        "warp_reduce(value, op, lanes)",
        "warp_reduce(value, op, lanes=32)",
        "warp_reduce(value, op, *, lanes=0)",
        "warp_reduce(value: int, op: int, lanes: int = 1) -> int",
        "warp_reduce(1, add, width=8)",
        "warp_reduce(1)",
        "warp_sum(value, op, lanes=0)",
        "redlab.inspect(1)",
        "Report.from_json(path)",
        'redlab.reduce(x, op="sum", axis=None, block=None, backend="auto", out=None)',
        'redlab.reduce(x, op="sum", axis=None, *, backend="auto", block=None, out=None)',
    ],
)
def test_a_wrong_signature_or_call_is_noticed(text):
    assert fault_in(text)


@pytest.mark.parametrize("page", GENERATOR["PAGES"])
def test_the_generated_reference_is_up_to_date(page):
    assert read(DOCS / "reference" / page) == GENERATOR["render"](page), "run `make docs`"

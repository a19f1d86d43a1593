"""listeners.py names every module that handles an event, and so fixes the order of their calls."""

import re
from pathlib import Path

import pytest

from redlab.lockstep import engine
from redlab.lockstep.engine import listeners
from redlab.lockstep.engine.dialect import extensions
from redlab.lockstep.engine.dialect.extensions import event, handlers_of, handles


def new_event():
    @event
    def happens(number: int) -> None:
        """An event that the machine never announces."""

    return happens


def new_handler(announced, module):
    def handler(number: int) -> None:
        """A handler that is never compiled."""

    handler.__module__ = module
    return handles(announced)(handler)


def test_the_listeners_are_the_modules_that_have_handlers():
    """A module that nothing imports would otherwise be left out of the engine without a word."""
    sources = Path(engine.__file__).parent.rglob("*.py")
    handling = [file for file in sources if re.search(r"^@handles\(", file.read_text(), re.M)]
    assert sorted(Path(module.__file__) for module in listeners.LISTENERS) == sorted(handling)


def test_the_listeners_have_the_order_that_the_code_relies_on():
    order = listeners.LISTENERS
    assert order.index(listeners.handlers) < order.index(listeners.lifetimes)
    assert order[-1] is listeners.tracing


def test_handlers_run_by_the_order_of_their_modules_and_then_as_they_were_defined(monkeypatch):
    monkeypatch.setattr(extensions, "_LISTENERS", ["early", "late"])
    happens = new_event()
    last = new_handler(happens, "late")
    first = new_handler(happens, "early")
    second = new_handler(happens, "early")
    assert handlers_of(happens) == [first, second, last]


def test_a_handler_in_a_module_that_is_not_listed_is_refused():
    happens = new_event()
    new_handler(happens, "forgotten")
    with pytest.raises(TypeError, match="forgotten handles an event, but listeners.py omits it"):
        handlers_of(happens)

"""Write the API's pages from the signatures and docstrings of the public names: `make docs`."""

import functools
import importlib.util
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import griffe

REFERENCE = Path(__file__).parent / "reference"
PACKAGE = Path(importlib.util.find_spec("redlab").origin).parent


def _exporting(package: str) -> dict[str, None]:
    """Each module of one of redlab's packages that has an `__all__`."""
    paths = sorted((PACKAGE / package).rglob("*.py"))
    exporting = [path for path in paths if "\n__all__ = " in path.read_text(encoding="utf-8")]
    names = [".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts) for path in exporting]
    return dict.fromkeys(sorted(name.removesuffix(".__init__") for name in names))


# The modules of each page, and the names that each shows. None stands for its `__all__`.
PAGES = {
    "api.md": {
        "redlab": None,
        "redlab.kernels": None,
        "redlab.campaign": None,
        **_exporting("views"),
        "redlab.compilers.builds": ["find_build"],
    },
    "notebook-api.md": {
        "redlab.model.typed_input": [
            f"parse_{kind}"
            for kind in "dimensions flag integer integers name names shape shapes".split()
        ],
        "redlab.hardware.measured": None,
        "redlab.campaign.sections": None,
        **_exporting("studies"),
    },
}
MODULES = {name: listed for modules in PAGES.values() for name, listed in modules.items()}

# The classes that users make themselves. They only receive the others.
CONSTRUCTED = {"Explorer"}

# The classes of which only the attributes that their docstring lists are public
OPAQUE = {"Kernel"}

_OPENINGS = {
    "api.md": """\
# Python API

`make docs` writes this page from the docstrings. [Launches and reports](launches.md) explains the options
that several functions share.""",
    "notebook-api.md": """\
# The notebooks' building blocks

The bundled notebooks use these names, and those of [the Python API](api.md). `make docs` writes this page from
the docstrings.""",
}

_LINE_LENGTH = 100


@functools.cache
def _module(name: str) -> griffe.Module:
    """One module as its source reads, with the annotations as they are written."""
    path = Path(importlib.util.find_spec(name).origin)
    *packages, last = name.split(".")
    parent = None
    for package in packages:
        parent = griffe.Module(package, parent=parent)
    source = path.read_text(encoding="utf-8")
    return griffe.visit(last, path, source, parent=parent, docstring_parser="google")


def _definition(module: str, name: str) -> griffe.Object:
    """What a module's name stands for, followed through imports."""
    member = _module(module).members[name]
    return _definition(*member.target_path.rsplit(".", 1)) if member.is_alias else member


def _public_members(owner: griffe.Object) -> list[griffe.Object]:
    members = owner.members.values()
    return [member for member in members if not member.is_alias and member.name[0] != "_"]


def public_names(module: str) -> list[str]:
    """The names that the page shows of one module of `MODULES`."""
    listed = MODULES[module] or _module(module).exports
    return sorted(map(str, listed), key=lambda name: (name[0].isupper(), name))


def _default(parameter: griffe.Parameter, function: griffe.Function) -> str:
    """A parameter's default, with the name of a number or a string replaced by its value."""
    default = str(parameter.default)
    value = getattr(importlib.import_module(function.module.path), default, None)
    return repr(value) if isinstance(value, int | float | str) else default


def _parameters(function: griffe.Function) -> Iterator[str]:
    kinds = griffe.ParameterKind
    stars = {kinds.var_positional: "*", kinds.var_keyword: "**"}
    has_star = False
    # Numba passes an intrinsic its first argument.
    is_intrinsic = any(str(decorator.value) == "intrinsic" for decorator in function.decorators)
    for parameter in list(function.parameters)[is_intrinsic:]:
        if parameter.name in ("self", "cls"):
            continue
        if parameter.kind is kinds.keyword_only and not has_star:
            yield "*"
        has_star = parameter.kind in (kinds.keyword_only, kinds.var_positional)
        text = f"{stars.get(parameter.kind, '')}{parameter.name}: {parameter.annotation}"
        is_optional = parameter.default is not None and parameter.kind not in stars
        yield f"{text} = {_default(parameter, function)}" if is_optional else text


def _result(function: griffe.Function) -> str:
    """The arrow and the type that a caller receives."""
    if function.name == "__init__":
        return ""
    result = str(function.returns)
    if any(item.callable_path == "contextlib.contextmanager" for item in function.decorators):
        result = result.replace("Iterator", "ContextManager", 1)
    return f" -> {result}"


def _signature(name: str, function: griffe.Function) -> str:
    parameters = list(_parameters(function))
    result = _result(function)
    text = f"{name}({', '.join(parameters)}){result}"
    if len(text) > _LINE_LENGTH:
        text = "\n".join([f"{name}(", *(f"    {item}," for item in parameters), f"){result}"])
    # Not marked as Python, which the tests would run.
    return f"```signature\n{text}\n```"


def _one_line(text: object) -> str:
    return re.sub(r"\s+", " ", str(text)).strip()


def _table(headings: list[str], rows: Iterable[Iterable[str]]) -> str:
    cells = [[_one_line(cell).replace("|", r"\|") for cell in row] for row in [headings, *rows]]
    lines = [f"| {' | '.join(row)} |" for row in cells]
    return "\n".join([lines[0], "|---" * len(headings) + "|", *lines[1:]])


def _sections(thing: griffe.Object) -> list[griffe.DocstringSection]:
    if thing.docstring is None:
        return []
    return thing.docstring.parse(
        warnings=False, returns_multiple_items=False, returns_named_value=False
    )


def _paragraphs(thing: griffe.Object) -> Iterator[str]:
    """A docstring as Markdown, less its attributes, which `_fields` shows."""
    for section in _sections(thing):
        match section.kind.value:
            case "text":
                yield section.value
            case "parameters" | "other parameters":
                rows = [(f"`{item.name}`", item.description) for item in section.value]
                yield _table(["Parameter", "Meaning"], rows)
            case "returns" | "yields" as kind:
                for item in section.value:
                    yield f"**{kind.capitalize()}:** {_one_line(item.description)}"
            case "raises":
                for item in section.value:
                    yield f"**Raises** `{item.annotation}`: {_one_line(item.description)}"
            case "attributes":
                pass
            case kind:
                raise ValueError(f"{thing.path} has a section that the page cannot show: {kind}")


def _fields(owner: griffe.Object) -> Iterator[tuple[str, str, str]]:
    """The name, type and meaning of each public field and property of a class."""
    sections = [section for section in _sections(owner) if section.kind.value == "attributes"]
    meanings = {item.name: item.description for section in sections for item in section.value}
    listed = list(meanings)
    annotations = {}
    for member in _public_members(owner):
        if member.is_attribute and (member.annotation or member.docstring):
            annotations[member.name] = f"`{member.annotation}`" if member.annotation else ""
            meanings.setdefault(member.name, member.docstring.value if member.docstring else "")
    for name in listed if owner.name in OPAQUE else annotations | meanings:
        yield f"`{name}`", annotations.get(name, ""), meanings[name]


def _title(name: str, thing: griffe.Object) -> str:
    """Anchors ignore letter case, so a class's title must differ from a function's by more."""
    return f"`{name}` (class)" if thing.is_class else f"`{name}`"


def _anchor(title: str) -> str:
    return re.sub(r"[^\w ]", "", title).lower().replace(" ", "-")


def _entry(name: str, thing: griffe.Object) -> Iterator[str]:
    yield f"### {_title(name, thing)}"
    if thing.is_function:
        yield _signature(name, thing)
    elif thing.is_attribute:
        yield f"This is `{thing.value}`."
    elif thing.name in CONSTRUCTED:
        yield _signature(name, thing["__init__"])
    elif thing.bases:
        yield f"A subclass of {', '.join(f'`{base}`' for base in thing.bases)}."
    yield from _paragraphs(thing)
    if thing.is_class:
        if fields := list(_fields(thing)):
            yield _table(["Attribute", "Type", "Meaning"], fields)
        for member in _public_members(thing):
            if member.is_function and thing.name not in OPAQUE:
                yield _signature(f"{thing.name}.{member.name}", member)
                yield from _paragraphs(member)


def render(page: str) -> str:
    """The text of one of `PAGES`."""
    parts = [_OPENINGS[page]]
    for module in PAGES[page]:
        links = []
        entries = []
        for name in public_names(module):
            thing = _definition(module, name)
            links.append(f"[`{name}`](#{_anchor(_title(f'{module}.{name}', thing))})")
            entries += _entry(f"{module}.{name}", thing)
        parts += [f"## `{module}`", ", ".join(links), *entries]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    for page in PAGES:
        (REFERENCE / page).write_text(render(page), encoding="utf-8")

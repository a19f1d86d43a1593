"""Read notebooks' parameters from `-p` and from YAML files, as they were meant.

YAML 1.1 takes 064 for 52, 32:32 for 1952 and no for false. And whether 007 is a number or a label
depends on the parameter, so a value keeps its text until the notebook's default is known.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from redlab._support.source_text import read_text
from redlab.errors import RedlabError
from redlab.model.number_grammar import POINTED_THOUSANDS, plain_numbers

_FLAGS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


@dataclass(frozen=True)
class Written:
    """A value that was written without quotes, so that its type depends on the parameter."""

    text: str
    value: Any  # what it is when the parameter's default gives no hint
    place: str

    def read_like(self, default: Any) -> Any:
        """Return the value that was meant for a parameter with this default."""
        word = self.text.strip().lower()
        if isinstance(default, bool) and word in _FLAGS:
            return _FLAGS[word]
        if isinstance(self.value, bool):
            if isinstance(default, str) and word not in ("true", "false"):
                raise self._ambiguous(f'"{self.text}" for the word, or {str(self.value).lower()}')
            return self.value
        if isinstance(default, str):
            # A number that would not print as it was written, like 007 or 1.10, is a label.
            return self.value if self.value is None or str(self.value) == self.text else self.text
        # 10.000 would pass for the integer 10, whereas a notebook refuses 10.500 as one.
        may_be_thousands = POINTED_THOUSANDS.fullmatch(word) and word.endswith(".000")
        if may_be_thousands and type(default) is not float:
            raise self._ambiguous(f"{word.replace('.', '')} or {word.removesuffix('.000')}")
        if type(default) is int and isinstance(self.value, str):
            plain = plain_numbers(word)
            return int(plain) if re.fullmatch(r"\d{1,30}", plain) else self.value
        return self.value

    def _ambiguous(self, choices: str) -> RedlabError:
        return RedlabError(f"{self.place}: {self.text} is ambiguous; write {choices}")


def read_parameters(files: Sequence[Path], pairs: Sequence[Sequence[str]]) -> dict[str, Any]:
    parameters: dict[str, Any] = {}
    for file in files:
        try:
            parameters |= _read_yaml(file)
        except (yaml.YAMLError, ValueError, RecursionError) as error:
            raise RedlabError(f"{file} is not valid YAML: {error}") from None
    return parameters | {name: Written(text, _typed(text), f"-p {name}") for name, text in pairs}


def _typed(text: str) -> Any:
    """Read a value as papermill's own -p does."""
    for convert in ({"True": True, "False": False, "None": None}.__getitem__, int, float):
        try:
            return convert(text)
        except (KeyError, ValueError):
            continue
    return text


class _Loader(yaml.SafeLoader):
    """A YAML loader for which 064 is decimal, and times and dates stay text."""

    def __init__(self, file: Path) -> None:
        self._file = file
        # Text pasted from a web page may have a no-break space after a name.
        self._text = re.sub("(?m)^(\\w+:)\u00a0", r"\1 ", read_text(file))
        super().__init__(self._text)
        self.name = str(file)

    def place_of(self, node: yaml.Node) -> str:
        return f"{self._file}, line {node.start_mark.line + 1}"

    def construct_integer(self, node: yaml.ScalarNode) -> Any:
        text = node.value
        start = node.start_mark.index
        follows_digit_and_comma = re.fullmatch(r"\d,", self._text[start - 2 : start])
        if follows_digit_and_comma and re.match(r"0\d\d", text):  # as in [1,024]
            raise RedlabError(
                f"{self.place_of(node)}: the comma before {text} separates two items of a list;"
                " write numbers without commas"
            )
        if re.fullmatch(r"[-+]?\d[\d_]*", text):
            return int(text.replace("_", ""))
        return text if ":" in text else self.construct_yaml_int(node)

    def construct_float(self, node: yaml.ScalarNode) -> Any:
        return node.value if ":" in node.value else self.construct_yaml_float(node)


_Loader.add_implicit_resolver("tag:yaml.org,2002:int", re.compile(r"^[-+]?\d+$"), list("-+0"))
_Loader.add_constructor("tag:yaml.org,2002:int", _Loader.construct_integer)
_Loader.add_constructor("tag:yaml.org,2002:float", _Loader.construct_float)
_Loader.add_constructor("tag:yaml.org,2002:timestamp", _Loader.construct_yaml_str)


def _read_yaml(file: Path) -> dict[str, Any]:
    loader = _Loader(file)
    root = loader.get_single_node()
    if root is None or root.tag.endswith(":null"):
        return {}
    if not isinstance(root, yaml.MappingNode):
        raise RedlabError(f"{file} must hold names and values, as in `dtype: int32`")
    loader.flatten_mapping(root)
    parameters = {}
    for key, node in root.value:
        value = loader.construct_object(node, deep=True)
        is_bare = isinstance(node, yaml.ScalarNode) and node.style is None
        name = str(key.value)  # as written, so that a parameter may be called `on`
        parameters[name] = Written(node.value, value, loader.place_of(node)) if is_bare else value
    return parameters

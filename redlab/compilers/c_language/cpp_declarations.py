"""Find the kernels and arrays that C++ text declares. This is no parser, and expands no macros."""

import functools
import re
from dataclasses import dataclass

_NOT_CODE = re.compile(
    r"""//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'|^[ \t]*#(?:\\\n|[^\n])*""",
    re.DOTALL | re.MULTILINE,
)
_LANDMARK = re.compile(r"\bnamespace\s+([\w:]+)\s*\{|[{};]|\b__global__\b")
_CALL = re.compile(r"(\w+)\s*(?:<[^;{}()]*>\s*)?\(|[;{}]")
_NOT_A_NAME = re.compile(r"__\w+__|__declspec|decltype|alignas|sizeof")
_BODY = re.compile(r"\s*(?:noexcept\s*)?\{")
_TYPE_WORDS = {"const", "volatile", "unsigned", "int", "long", "short", "char", "float", "double"}
_TYPE_WORDS |= {"bool", "void", "__restrict__", "__restrict"}


@dataclass(frozen=True)
class Declaration:
    namespace: str  # with its trailing "::"
    name: str
    template_parameters: tuple[str, ...]
    parameters: tuple[str, ...]  # "" where one has no name
    parameter_types: tuple[str, ...]  # as they are spelled, with an array as a pointer
    line: int  # where its statement starts

    def __str__(self) -> str:
        arguments = f"<{', '.join(self.template_parameters)}>" if self.template_parameters else ""
        return f"{self.namespace}{self.name}{arguments}"


@functools.lru_cache(maxsize=64)
def kernels_in(text: str) -> tuple[Declaration, ...]:
    """The kernels that the text defines. A declaration without a body is left out."""
    if "__global__" not in text:
        return ()
    code = _code_of(text)
    found = []
    statement = 0
    scopes: list[str | None] = []
    for landmark in _LANDMARK.finditer(code):
        if landmark[0] == "__global__":
            namespace = "".join(f"{scope}::" for scope in scopes if scope)
            found.append(_declaration(code, statement, landmark.start(), namespace))
            continue
        statement = landmark.end()
        if landmark[0].endswith("{"):
            scopes.append(landmark[1])
        elif landmark[0] == "}" and scopes:
            scopes.pop()
    return tuple(filter(None, found))


def shape_of_array(text: str, name: str) -> tuple[int, ...] | None:
    """The shape of a device array, or None if it is not certain.

    Each length must be a plain number, or a constant that is defined as one.
    """
    start = r"__(?:shared|device|constant)__[^;{}=]*?(?<=[\s*,])"
    pattern = start + re.escape(name) + r"\s*((?:\[[^\]]*\]\s*)+)[;,=]"
    shapes = {
        tuple(_number(text, length.strip()) for length in re.findall(r"\[([^\]]*)\]", lengths))
        for lengths in re.findall(pattern, _code_of(text))
    }
    if len(shapes) != 1:
        return None
    (shape,) = shapes
    return shape if all(shape) else None


def is_redefined(spelling: str, text: str) -> bool:
    """Whether a macro or an alias in this text may give a word of a type another meaning."""
    return not _defined_words(text).isdisjoint(re.findall(r"\w+", spelling))


@functools.lru_cache(maxsize=16)
def _defined_words(text: str) -> set[str]:
    pattern = r"#\s*define\s+(\w+)|\btypedef\b[^;]*\b(\w+)\s*;|\b(?:using|struct|class)\s+(\w+)"
    return {"".join(groups) for groups in re.findall(pattern, text)}


def _number(text: str, word: str) -> int:
    """The value of a number or of a named constant, or 0 if it is not certain.

    A macro under #ifndef is not certain, since the build may have set it.
    """
    if re.fullmatch(r"[A-Za-z_]\w*", word) and not re.search(rf"#\s*if.*\b{word}\b", text):
        macro = rf"#\s*define[ \t]+{word}[ \t]+(.*?)(?=//|/\*|\n)"
        definition = rf"{macro}|\b(?:int|unsigned|\w+_t)\s+{word}\b\s*=?([^;]*)"
        values = {"".join(value).strip() for value in re.findall(definition, text)}
        word = values.pop() if len(values) == 1 else ""
    return int(word) if re.fullmatch(r"[1-9][0-9]{0,9}", word) else 0


@functools.lru_cache(maxsize=16)
def _code_of(text: str) -> str:
    """The text without comments, strings and directives. Every line keeps its number."""
    return _NOT_CODE.sub(lambda match: " " + "\n" * match[0].count("\n"), text)


def _declaration(code: str, statement: int, start: int, namespace: str) -> Declaration | None:
    """Read the kernel whose `__global__` is at `start`, or return None if it has no body.

    The kernel's name is the word before the parentheses that its body follows.
    """
    position = start
    while (call := _CALL.search(code, position)) and call[1]:
        parameters, position = _split_list(code, call.end(), ")")
        if _BODY.match(code, position) and not _NOT_A_NAME.fullmatch(call[1]):
            head = re.search(r"\btemplate\s*<", code[statement:start])
            template = _split_list(code, statement + head.end(), ">")[0] if head else []
            return Declaration(
                namespace,
                call[1],
                tuple(" ".join(parameter.split()) for parameter in template),
                tuple(map(_declared_name, parameters)),
                tuple(map(_declared_type, parameters)),
                code.count("\n", 0, statement + head.start() if head else start) + 1,
            )
    return None


def _split_list(code: str, start: int, closing: str) -> tuple[list[str], int]:
    """The items of the list that begins at `start`, and the position after its closing bracket.

    In C++ a `<` may open a template's arguments or be an operator, so the counting of
    `compilers/brackets.py` cannot serve here.
    """
    items = []
    item_start = start
    opened: list[str] = []
    for mark in re.compile(r"[][(){}<>,;]").finditer(code, start):
        is_closing = mark[0] in ")]}"
        if is_closing:
            while opened[-1:] == ["<"]:  # it was a comparison or a shift
                opened.pop()
        ends_item = mark[0] == ";" or (not opened and mark[0] in (",", closing))
        ends_template = mark[0] == ">" and opened[-1:] == ["<"]
        if ends_item:
            items.append(code[item_start : mark.start()].strip())
            item_start = mark.end()
            if mark[0] != ",":
                break
        elif mark[0] in "([{<":
            opened.append(mark[0])
        elif opened and (is_closing or ends_template):
            opened.pop()
    return [item for item in items if item not in ("", "void")], item_start


def _declared_name(parameter: str) -> str:
    bare = re.sub(r"\[[^\]]*\]|=.*", "", parameter, flags=re.DOTALL).strip()
    match = re.search(r"\(\s*\*\s*(?:__restrict__\s+)?(\w+)\s*\)|(?<=[\s*&>])(\w+)$", bare)
    name = (match[1] or match[2]) if match else ""
    return "" if name in _TYPE_WORDS else name


def _declared_type(parameter: str) -> str:
    spelling, bracket, _ = parameter.partition("=")[0].partition("[")
    if name := _declared_name(parameter):
        spelling = re.sub(rf"\b{name}\b(?=\W*$)", "", spelling)
    return re.sub(r"\(\s*\*[^)]*\)", "", spelling) + ("*" if bracket else "")

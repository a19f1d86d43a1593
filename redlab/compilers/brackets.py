"""Cut source text at the marks that lie outside all brackets, such as the commas of a list."""

import re

# The brackets that nest, by their opening marks. In an expression, `<` is a comparison.
IN_EXPRESSIONS = "(["
IN_MLIR_TYPES = "([{<"

_CLOSING = {"(": ")", "[": "]", "{": "}", "<": ">"}
_MARK = re.compile(r"->|\W")  # the `>` of an arrow closes nothing


def up_to(text: str, start: int, ends: str, brackets: str = IN_EXPRESSIONS) -> str:
    """The text from `start` to the first of the characters `ends` that lies in no brackets.

    For example, `up_to("f(a(1), b) + c", 2, ")")` is "a(1), b". With no such character, it is all
    the rest of the text.
    """
    steps = dict.fromkeys(brackets, 1) | {_CLOSING[opening]: -1 for opening in brackets}
    depth = 0
    for mark in _MARK.finditer(text, start):
        if depth == 0 and mark[0] in ends:
            return text[start : mark.start()]
        depth += steps.get(mark[0], 0)
    return text[start:]


def items_of(text: str, brackets: str = IN_EXPRESSIONS) -> list[str]:
    """The items of a list with commas: "a(1, 2), b" has the two items "a(1, 2)" and "b"."""
    items = []
    while text:
        item = up_to(text, 0, ",", brackets)
        items.append(item.strip())
        text = text[len(item) + 1 :]
    return items

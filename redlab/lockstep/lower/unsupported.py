"""How the lowering gives up on one instruction."""


class UnsupportedError(Exception):
    """An instruction may be valid PTX, but the IR lacks it. The message, if any, names it."""

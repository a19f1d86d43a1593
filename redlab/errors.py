"""The exceptions that redlab raises."""


class RedlabError(Exception):
    """Bad input was refused. The message names the cause."""


class ArgumentTypeError(RedlabError, TypeError):
    """A scalar does not fit a kernel's signature. Programs written for Numba expect a TypeError."""


class LaunchError(RedlabError):
    """No GPU could make this launch."""


class PtxError(RedlabError):
    """PTX text is malformed, or past a stated limit."""


class CompileError(RedlabError):
    """A compiler is missing, or refused its input."""

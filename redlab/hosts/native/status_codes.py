"""CUDA's error codes, which its runtime and its driver number alike, and the exceptions that carry them."""

import enum

from redlab.findings import Site


class Status(enum.IntEnum):
    SUCCESS = 0
    INVALID_VALUE = 1
    OUT_OF_MEMORY = 2
    NOT_INITIALIZED = 3
    INVALID_CONFIGURATION = 9
    INVALID_PITCH = 12
    INVALID_SYMBOL = 13
    INVALID_DIRECTION = 21
    INVALID_FUNCTION = 98
    NO_DEVICE = 100
    INVALID_DEVICE = 101
    INVALID_IMAGE = 200
    INVALID_CONTEXT = 201
    NO_KERNEL_IMAGE = 209
    UNSUPPORTED_LIMIT = 215
    INVALID_PTX = 218
    FILE_NOT_FOUND = 301
    INVALID_HANDLE = 400
    ILLEGAL_STATE = 401
    NOT_FOUND = 500
    NOT_READY = 600
    ILLEGAL_ADDRESS = 700
    OUT_OF_RESOURCES = 701
    ASSERT = 710
    ALREADY_REGISTERED = 712
    NOT_REGISTERED = 713
    MISALIGNED_ADDRESS = 716
    LAUNCH_FAILURE = 719
    COOPERATIVE_LAUNCH_TOO_LARGE = 720
    NOT_PERMITTED = 800
    NOT_SUPPORTED = 801
    CAPTURE_UNSUPPORTED = 900
    CAPTURE_INVALIDATED = 901
    CAPTURE_MERGE = 902
    CAPTURE_UNMATCHED = 903
    CAPTURE_UNJOINED = 904
    CAPTURE_ISOLATION = 905
    CAPTURE_IMPLICIT = 906
    CAPTURED_EVENT = 907
    GRAPH_UPDATE_FAILURE = 910
    INVALID_CLUSTER_SIZE = 912


class CallRefusal(Exception):
    """CUDA would fail this call. Without a reason it is an answer that programs ask for, and no finding."""

    def __init__(self, status: int, reason: str = "") -> None:
        super().__init__(reason)
        self.status = status
        self.reason = reason


class Misuse(CallRefusal):
    """A refusal that is an error whatever the program does about it, such as a second free."""

    def __init__(self, kind: str, reason: str, help: str, *sites: Site) -> None:
        super().__init__(Status.INVALID_VALUE, reason)
        self.kind = kind
        self.help = help
        self.sites = sites


class Lack(Exception):
    """The checker cannot do what a GPU would, so the run is incomplete."""

    def __init__(self, message: str, help: str = "", status: int = Status.NOT_SUPPORTED) -> None:
        super().__init__(message)
        self.message = message
        self.help = help
        self.status = status


def require(condition: object, reason: str, status: int = Status.INVALID_VALUE) -> None:
    if not condition:
        raise CallRefusal(status, reason)

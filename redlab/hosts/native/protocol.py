"""The messages between a program and redlab. compilers/programs/support/forward.c is the other end."""

import enum
import select
import socket
import struct

ARGUMENTS = 16
INTRODUCTION = struct.Struct("3Q")  # the arena's address and size, and whom the process forked from

_CALL = struct.Struct(f"{ARGUMENTS}QQ")  # then the frames, and the name
_FRAMES = 48
_NAME_START = _CALL.size + 8 * _FRAMES
_STEP = struct.Struct("6Q")
_MOST_STEPS = 64  # in one message
_POLLS = 40  # some 20 us. Yielding between them would cost a time slice on a busy machine

LONGEST_CALL = _NAME_START + 128


class Errand(enum.IntEnum):
    RETURN = 0
    PROTECT = 1
    MAP = 2
    UNMAP = 3
    CALL_BACK = 4
    PRINT = 5
    RESOLVE = 6
    STEP_OVER = 7


def parse_call(message: bytes) -> tuple[str, list[int], bytes]:
    """A call's name, its argument words, and its return addresses as bytes."""
    *words, depth = _CALL.unpack_from(message)
    return message[_NAME_START:].decode(), words, message[_CALL.size :][: 8 * depth]


class Connection:
    """One thread of a program, and the steps that it is still to be sent."""

    def __init__(self, line: socket.socket) -> None:
        self.line = line
        self._steps: list[bytes] = []
        self._poller = select.poll()
        self._poller.register(line, select.POLLIN)

    def next_call(self) -> bytes:
        """Calls come in bursts, and waking a sleeping core takes a good part of a short one."""
        for _ in range(_POLLS):
            if self._poller.poll(0):
                break
        return self.line.recv(LONGEST_CALL)

    def add(self, step: Errand, *operands: int) -> None:
        self._steps.append(_STEP.pack(step, *operands, *(0,) * (5 - len(operands))))

    def flush(self) -> None:
        steps = self._steps
        self._steps = []
        for first in range(0, len(steps), _MOST_STEPS):
            self.line.send(b"".join(steps[first : first + _MOST_STEPS]), socket.MSG_NOSIGNAL)

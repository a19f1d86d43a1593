"""The function through which a running engine puts questions to Python."""

import ctypes
from collections.abc import Callable, Generator, Mapping
from typing import Any

_CFunction = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_uint64)


class Callback:
    def __init__(self, device: Any, answers: Mapping[int, Callable[[int], int]]) -> None:
        """Answer for the engine's `device`, which may ask as long as this object lives."""
        self._failure: BaseException | None = None
        self._server = self._serve(device, answers)
        next(self._server)
        self._function = _CFunction(self._server.send)
        device.host = ctypes.cast(self._function, ctypes.c_void_p).value

    def raise_failure(self) -> None:
        if self._failure:
            raise self._failure

    def close(self) -> None:
        """Break the cycle through the function, which would keep the launch's arrays alive."""
        self._server.close()

    def _serve(
        self, device: Any, answers: Mapping[int, Callable[[int], int]]
    ) -> Generator[int, int, None]:
        """Answer each question that is sent, and keep the first exception for `raise_failure`.

        ctypes drops a callback's exception. A generator resumes within its `try`, so it catches
        even the KeyboardInterrupt that has been waiting for Python to run again.
        """
        try:
            answer = 0
            while True:
                argument = yield answer
                answer = answers[device.question](argument)
        except GeneratorExit:
            raise
        except BaseException as error:
            self._failure = error
        while True:
            yield 0

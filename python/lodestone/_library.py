"""lodestone.h, through ctypes, which releases the GIL for every call."""

import ctypes
import os
import threading
import warnings
from collections.abc import Callable, Generator
from ctypes import POINTER, c_bool, c_char_p, c_double, c_int, c_int32, c_size_t, c_void_p
from pathlib import Path
from typing import Any

from .errors import DamagedError, DeviceError, Error, InvalidError, NotFiniteError, SceneWarning

_Listener = ctypes.CFUNCTYPE(None, ctypes.py_object, c_char_p)
_Question = ctypes.CFUNCTYPE(c_bool, ctypes.py_object)


class Call(ctypes.Structure):
    _fields_ = [
        ("warn", _Listener),
        ("note", _Listener),
        ("should_stop", _Question),
        ("context", ctypes.py_object),
        ("message", ctypes.c_char * 8192),
    ]


class Attribute(ctypes.Structure):
    _fields_ = [
        ("name", c_char_p),
        ("type", c_char_p),
        ("scalar", c_int),
        ("components", ctypes.c_uint32),
        ("values", c_void_p),
    ]


class FrameStruct(ctypes.Structure):
    _fields_ = [
        ("number", c_int32),
        ("time", c_double),
        ("count", ctypes.c_uint64),
        ("attribute_count", c_size_t),
        ("attributes", POINTER(Attribute)),
        ("diagnostics", POINTER(c_double * 8)),
    ]


# Those that make something take these arguments, then where to put it, and then the Call.
_MAKERS: dict[str, list[Any]] = {
    "scene_load": [c_char_p, c_char_p, POINTER(c_char_p), ctypes.c_int64],
    "device_open": [c_char_p, c_bool, c_double],
    "simulation_start": [c_void_p, c_void_p],
    "simulation_next": [c_void_p],
    "bake_open": [c_char_p],
    "bake_read": [c_void_p, c_int32],
}
# The result, and then the arguments.
_OTHERS: dict[str, list[Any]] = {
    "version": [c_char_p],
    "device_name": [c_char_p, c_void_p],
    "device_is_free": [c_bool, c_void_p],
    "bake_frames": [POINTER(c_int32), c_void_p, POINTER(c_size_t)],
    **{f"{kind}_free": [None, c_void_p] for kind in ("frame", "scene", "simulation")},
    **{f"{kind}_close": [None, c_void_p] for kind in ("device", "bake")},
}
_EXCEPTIONS: dict[int, type[Exception]] = {
    1: DamagedError,
    2: InvalidError,
    3: DeviceError,
    5: NotFiniteError,
    6: MemoryError,
}


def _load() -> ctypes.CDLL:
    loaded = ctypes.CDLL(
        os.environ.get("LODESTONE_LIBRARY") or str(Path(__file__).with_name("liblodestone.so"))
    )
    makers = {
        name: [c_int, *types, POINTER(c_void_p), POINTER(Call)] for name, types in _MAKERS.items()
    }
    for name, (result, *arguments) in (makers | _OTHERS).items():
        function = getattr(loaded, f"lodestone_{name}")
        function.restype, function.argtypes = result, arguments
    return loaded


library = _load()


def version() -> str:
    return str(library.lodestone_version().decode())


def encode(text: str | os.PathLike[str]) -> bytes:
    encoded = os.fsencode(text)
    if b"\0" in encoded:
        raise InvalidError(f"{os.fspath(text)!r}: holds a NUL character")
    return encoded


def _watch(raised: list[BaseException]) -> Generator[bool, object, None]:
    """Answers `should_stop`. Python runs its signal handlers when this is resumed.

    ctypes drops what a callback raises, and a function could be interrupted before its `try`. A
    generator is always resumed within it.
    """
    try:
        while True:
            yield False
    except GeneratorExit:
        return
    except BaseException as exception:
        raised.append(exception)
    yield True


class Handle:
    """Owns one of the library's objects, or none. Threads take turns with it through `lock`."""

    def __init__(self, free: str) -> None:
        self.pointer = c_void_p()
        self.lock = threading.RLock()
        # It must be freed first, and the garbage collector keeps no order.
        self.user: Handle | None = None
        self._free = getattr(library, f"lodestone_{free}")
        self._process = os.getpid()

    def make(self, maker: str, *arguments: object) -> None:
        """Calls the library to fill it, and passes on the warnings and any failure."""
        raised: list[BaseException] = []
        messages: list[bytes] = []
        watch = _watch(raised)
        next(watch)
        # The listener runs no Python code, which Ctrl-C could interrupt.
        call = Call(_Listener(list.append), _Listener(), _Question(watch.send), messages)
        status = getattr(library, f"lodestone_{maker}")(*arguments, self.pointer, call)
        try:
            for message in messages:
                warnings.warn(os.fsdecode(message), SceneWarning, stacklevel=3)
        finally:
            if raised:
                raise raised.pop()
        if status != 0:
            raise _EXCEPTIONS.get(status, Error)(os.fsdecode(call.message))

    def is_inherited(self, getpid: Callable[[], int] = os.getpid) -> bool:
        """A forked process has none of the threads that a device needs."""
        return getpid() != self._process

    def close(self) -> None:
        if self.user is not None:
            self.user.close()
        with self.lock:
            pointer, self.pointer.value = self.pointer.value, None
            if not self.is_inherited():
                self._free(pointer)

    __del__ = close

"""The devices that stay open between simulations, with their shaders. Each serves one at a time."""

import atexit
import os
from collections import defaultdict

from ._library import Handle, encode, library
from .errors import DeviceError

Wish = tuple[str | None, bool, float]

# Appending to a list and popping from it are atomic.
_idle: defaultdict[Wish, list[Handle]] = defaultdict(list)
# Else the garbage collector could close a device just after its simulation had given it back.
_lent: set[Handle] = set()
_opened_in: set[int] = set()


def borrow(wish: Wish) -> Handle:
    if _opened_in - {os.getpid()}:
        raise DeviceError(
            "this process was forked from one that had opened a device, which no driver survives; "
            'start it with multiprocessing\'s "spawn" method, or use threads'
        )
    _opened_in.add(os.getpid())
    try:
        device = _idle[wish].pop()
    except IndexError:
        which, *rest = wish
        device = Handle("device_close")
        device.make("device_open", None if which is None else encode(which), *rest)
    _lent.add(device)
    return device


def give_back(wish: Wish, device: Handle) -> None:
    device.user = None
    _lent.discard(device)
    if (
        device.pointer
        and not device.is_inherited()
        and library.lodestone_device_is_free(device.pointer)
    ):
        _idle[wish].append(device)
    else:
        device.close()


atexit.register(_idle.clear)

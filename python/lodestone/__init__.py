"""Lodestone from Python: simulate a scene frame by frame, or read a bake, as numpy arrays."""

from ._library import version as _version
from .bake import Bake, open
from .errors import DamagedError, DeviceError, Error, InvalidError, NotFiniteError, SceneWarning
from .frame import Diagnostics, Frame
from .simulation import Simulation

__version__ = _version()
__all__ = [
    "Bake",
    "DamagedError",
    "DeviceError",
    "Diagnostics",
    "Error",
    "Frame",
    "InvalidError",
    "NotFiniteError",
    "SceneWarning",
    "Simulation",
    "open",
]

"""What is raised and warned of. The messages are those of the command."""


class Error(Exception):
    """The base of all but MemoryError."""


class DamagedError(Error):
    """A bake's frame is not what its record says."""


class InvalidError(Error, ValueError):
    """A bad argument, scene, kernel or input file."""


class DeviceError(Error):
    """There is no usable device, its memory ran out, or it was lost or hung."""


class NotFiniteError(Error, ArithmeticError):
    """The simulation made NaN or infinity, or passed one of its limits."""


class SceneWarning(UserWarning):
    """The result is as documented, but probably not what was meant."""

"""The CPU Vulkan drivers that must agree bit for bit. scripts/fetch-tools installs two."""

import platform
from pathlib import Path

from harness import DEPS

FETCHED = DEPS / "drivers"
KNOWN_LEAKS = Path(__file__).resolve().with_name("lavapipe26.supp")


def loading(manifests):
    """The environment in which Vulkan's loader knows no other driver."""
    return {"VK_DRIVER_FILES": str(manifests), "VK_ICD_FILENAMES": str(manifests)}


def _only(manifest):
    # With the GPUs' drivers hidden, a GPU that these name would be missed.
    no_gpu = {"CUDA_VISIBLE_DEVICES": "", "ROCR_VISIBLE_DEVICES": ""}
    return loading(manifest) | no_gpu


def _system_lavapipe():
    folder = Path("/usr/share/vulkan/icd.d")
    by_machine = folder / f"lvp_icd.{platform.machine()}.json"
    return by_machine if by_machine.exists() else folder / "lvp_icd.json"


# The environment that selects each driver.
DRIVERS = {
    "lavapipe": _only(_system_lavapipe()),
    "swiftshader": _only(FETCHED / "swiftshader" / "icd.json"),
    "lavapipe26": _only(FETCHED / "lavapipe26" / "icd.json")
    | {
        "LD_LIBRARY_PATH": str(FETCHED / "lavapipe26" / "runtime"),
        "LSAN_OPTIONS": f'symbolize=1:print_suppressions=0:suppressions="{KNOWN_LEAKS}"',
    },
}
NO_DEVICE = loading("none.json")
# Without a GPU, each process would load Mesa's other drivers only for them to find none.
_HAS_GPU = any(Path("/dev", name).exists() for name in ("dri", "nvidiactl", "dxg"))
DEFAULT_DRIVERS = {} if _HAS_GPU else loading(_system_lavapipe())

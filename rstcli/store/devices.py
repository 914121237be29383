"""The one place that chooses where a model runs."""

import ctypes
import os
import platform
import sys
from pathlib import Path

from rstcli.core.errors import UsageError
from rstcli.core.options import Device, check_choice


def choose_device(device: Device, *, worth_a_gpu: bool = True) -> Device:
    """`cpu`, `cuda` or `mps`. Loads torch only if a GPU may be used."""
    check_choice("device", device, Device)
    if device == "cpu" or (device == "auto" and not (worth_a_gpu and gpu_may_be_present())):
        return "cpu"
    import torch

    present: dict[Device, bool] = {
        "cuda": torch.cuda.is_available(),
        "mps": torch.backends.mps.is_available(),
    }
    if device == "auto":
        return next((name for name, found in present.items() if found), "cpu")
    if not present[device]:
        built = torch.backends.cuda.is_built() if device == "cuda" else torch.backends.mps.is_built()
        cause = "no such GPU was found" if built else f"torch {torch.__version__} was built without it"
        raise UsageError(f'the device {device} is not available: {cause}; use `device="cpu"`')
    return device


def gpu_may_be_present() -> bool:
    """Whether there is a driver, which is known in far less time than torch takes to load."""
    if sys.platform == "darwin":
        return platform.machine() == "arm64"
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return Path("/dev/kfd").exists()  # AMD's, which torch also calls cuda
    return True


def usable_cores() -> int:
    """The cores that this process may run on, within a container's share if it has one."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    try:
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
    except (OSError, ValueError):  # no such file, or "max"
        return cores
    return max(1, min(cores, round(quota / period)))

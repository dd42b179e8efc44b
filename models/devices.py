"""Which device the torch models use. Choosing the CPU neither imports torch nor touches CUDA."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from flightlake.errors import RunError, UsageError
from flightlake.wording import counted

CPU = "cpu"
# A card where there is one, and otherwise the CPU.
AUTO = "auto"
_CURRENT = ContextVar("device", default=CPU)


def check_device_name(device: str) -> None:
    if not re.fullmatch(r"cpu|auto|cuda(:(0|[1-9][0-9]*))?", str(device)):
        raise UsageError(f"there is no device '{device}'; choose cpu, cuda, cuda:N or auto")


def require_device(device: str) -> None:
    """Raises `UsageError` if this machine lacks it."""
    check_device_name(device)
    if device not in (CPU, AUTO) and int(device.partition(":")[2] or 0) >= (cards := _cards()):
        found = counted(cards, "CUDA card") if cards else "no CUDA card"
        raise UsageError(f"cannot use the device {device}: torch finds {found}; try --device cpu")


@contextmanager
def on_device(device: str) -> Iterator[None]:
    """Models that this thread loads or trains inside this go to the device."""
    require_device(device)
    if device == AUTO:
        device = "cuda" if _cards() else CPU
    _check_working(device)
    token = _CURRENT.set(device)
    try:
        yield
    finally:
        _CURRENT.reset(token)
    _check_working(device)  # A card that failed meanwhile has made good files look bad.


def current_device() -> str:
    return _CURRENT.get()


def _cards() -> int:
    import torch

    return torch.cuda.device_count()


def _check_working(device: str) -> None:
    """A full or broken card stops the run, so that no file is blamed for it."""
    if device == CPU:
        return
    import torch

    try:
        torch.zeros(1, device=device)
    except (RuntimeError, AssertionError) as error:  # The latter from a build without CUDA.
        cause = str(error).partition("\n")[0]
        raise RunError(f"the device {device} does not work ({cause}); try --device cpu") from None

"""The oldest releases of other packages that onetrip accepts."""

from types import ModuleType

OLDEST = {"numpy": (1, 25), "torch": (2, 4), "cupy": (13, 0)}


def require_recent(package: ModuleType, oldest: tuple[int, int] | None = None, needed_by: str = "onetrip") -> None:
    major, minor = oldest or OLDEST[package.__name__]
    if tuple(map(int, package.__version__.split(".")[:2])) < (major, minor):
        raise ImportError(
            f"{needed_by} needs {package.__name__} {major}.{minor} or later, and this is {package.__version__}"
        )

"""A back end of scipy.fft for CuPy arrays: `with scipy.fft.set_backend(onetrip.scipy_backend): ...`."""

import sys
from collections.abc import Callable
from typing import Any

from onetrip import cosines, functions

__ua_domain__ = "numpy.scipy.fft"


def __ua_function__(method: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """NotImplemented leaves a call to SciPy's next back end."""
    with_walls = getattr(cosines, method.__name__, None)
    ours = with_walls or getattr(functions, method.__name__, None)
    # After norm, SciPy has overwrite_x and workers, which only permit things.
    arguments = args if with_walls else args[:4]
    named = {name: value for name, value in kwargs.items() if name not in ("overwrite_x", "workers", "plan")}
    if "x" in named:
        arguments = (named.pop("x"),)
    cupy = sys.modules.get("cupy")
    if ours is None or cupy is None or kwargs.get("plan") is not None or not isinstance(arguments[0], cupy.ndarray):
        return NotImplemented
    return ours(*arguments, **named)

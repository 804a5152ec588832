"""What onetrip needs from the owner of an array."""

from collections.abc import Callable, Hashable, Mapping
from contextlib import AbstractContextManager
from typing import Any, Protocol

from onetrip.request import Arguments, Request, Window
from onetrip.schedule import number_type_of
from onetrip.views import NumberType, View

# A tensor or an array. No framework is installed with this package, so their types cannot be named.
Array = Any

# What a ready-made function is written with: the module lazy, for values, or torch_composed, for tensors.
Operations = Any

INTEGERS = ("bool", *(f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)))


class Framework(Hashable, Protocol):
    @property
    def promotions(self) -> Mapping[str, str]:
        """The type in which it computes each type that the library lacks."""

    @property
    def in_steps(self) -> Callable[..., list[Array]] | None:
        """Takes the arguments of `compose`, and fuses nothing. None where the framework has no Operations."""

    def transform(self, arguments: Request | Arguments, array: Array, out: Array) -> Array:
        """The whole call, with whatever the framework adds to `execution.execute`."""

    def convolve(self, signals: Array, taps: Array, axis: int, window: Window) -> Array:
        """The same for `convolution.convolved`."""

    def compose(self, function: Callable[..., Any], options: Hashable, *arrays: Array) -> Array:
        """The same for `composing.composed`."""

    def overlapping(self, window: Array, *framing: int) -> Array:
        """The window, if `overlap.require_overlap` accepts it."""

    def ones(self, length: int, dtype: str, beside: Array) -> Array: ...

    def layout(self, array: Array) -> Hashable:
        """All that `view` needs, in the form that is quickest to get."""

    def view(self, layout: Any) -> View: ...

    def address(self, array: Array) -> int: ...

    def device(self, array: Array) -> int:
        """Raises TypeError unless it is on a GPU."""

    def dtype(self, array: Array) -> str: ...

    def converted(self, values: Any, dtype: str, beside: Array) -> Array:
        """An array of its own, or values on the host, as an array of that type on the device of `beside`."""

    def allocator(self, view: View, device: int) -> Callable[[], Array]:
        """Its result is called while `device` is the current one."""

    def current_device(self) -> int: ...

    def on_device(self, device: int) -> AbstractContextManager[object]: ...

    def stream(self, device: int) -> int: ...

    def is_capturing(self) -> bool: ...

    def is_deterministic(self) -> bool:
        """Whether the program has asked for the same bits in every run."""

    def release_unused_memory(self) -> None: ...


def widest_type(framework: Framework, *arrays: Array) -> NumberType:
    types = [number_type_of(framework.dtype(array), framework.promotions) for array in arrays]
    return max(types, key=lambda own: own.real_bytes)

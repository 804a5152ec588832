"""Cosine and sine transforms, an axis at a time. Such an axis has walls at its ends, in place of a period."""

from typing import Any, NamedTuple

from onetrip.framework import Operations

# Of onetrip_basis. The other three types follow each.
DCT1, DST1 = 1, 5

_WIDE = {"float16": "float32", "bfloat16": "float32", "complex32": "complex64"}


class Walls(NamedTuple):
    """The axis is cut or padded to `length`. The result is divided by its period ** power."""

    basis: int
    orthogonalize: bool
    axis: int
    length: int
    power: float

    def number(self) -> int:
        """The type, from 1 to 4."""
        return (self.basis - DCT1) % 4 + 1

    def name(self) -> str:
        return f"{'dct' if self.basis < DST1 else 'dst'} of type {self.number()}"

    def period(self) -> int:
        """That of the signal with its mirror images."""
        return 2 * (self.length + {DCT1: -1, DST1: 1}.get(self.basis, 0))

    def inverse(self) -> "Walls":
        """But for the scale. With `orthogonalize` it is the transpose."""
        basis = self.basis + {2: 1, 3: -1}.get(self.number(), 0)
        return Walls(basis, self.orthogonalize, self.axis, self.length, self.power)


def along_walls(do: Operations, steps: tuple[Walls, ...], signals: Any) -> Any:
    """Between axes, the data has 32 bits at least."""
    dtype = do.dtype(signals)
    signals = do.converted(signals, _WIDE.get(dtype, dtype))
    for step in steps:
        signals = do.between_walls(signals, step)
    return do.converted(signals, dtype)

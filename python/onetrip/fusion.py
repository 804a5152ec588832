"""An onetrip_fusion: a list of operations over arrays, with a transform in it. onetrip.h says what each part means."""

from enum import IntEnum
from typing import NamedTuple

from onetrip.request import Shape

MAX_OPERATIONS = 48
MAX_ACCESSES = 20
MAX_INDICES = 6

Code = IntEnum(
    "Code",
    "CONSTANT SCALAR LOAD STORE STORE_SUM TRANSFORM NEGATE CONJUGATE SIGN SQRT EXP LOG ROUND_TO_F16 ROUND_TO_BF16 "
    "REAL_PART IMAGINARY_PART MAGNITUDE SQUARED_MAGNITUDE ANGLE LOG1P TANH SIGMOID ERF FLOOR ROTATION ADD SUBTRACT "
    "MULTIPLY DIVIDE POWER EQUAL LESS LESS_OR_EQUAL MINIMUM MAXIMUM COMPLEX SELECT",
    start=0,
)
Boundary = IntEnum("Boundary", "ZERO NEAREST WRAP REFLECT SYMMETRIC", start=0)


class Element(NamedTuple):
    code: int
    is_complex: bool
    bytes: int


OFFSETS = Element(8, False, 1)
ELEMENTS = {
    "float32": Element(0, False, 4),
    "complex64": Element(0, True, 8),
    "float64": Element(1, False, 8),
    "complex128": Element(1, True, 16),
    "float16": Element(2, False, 2),
    "complex32": Element(2, True, 4),
    "bfloat16": Element(3, False, 2),
    "bool": Element(4, False, 1),
    "uint8": Element(4, False, 1),
    "int16": Element(5, False, 2),
    "int32": Element(6, False, 4),
    "int64": Element(7, False, 8),
}


class Form(NamedTuple):
    """In a Fusion, its steps are those of the transformed axes and then of the batch axes."""

    start: int
    steps: Shape


class Index(NamedTuple):
    position: Form
    boundary: Boundary
    length: int
    period: int


class FusedArray(NamedTuple):
    element: Element
    offset: Form
    indices: tuple[tuple[Index, int], ...]  # each with its stride


class Operation(NamedTuple):
    code: Code
    operands: Shape = ()
    number: int = 0
    constant: float = 0.0


class Fusion(NamedTuple):
    operations: tuple[Operation, ...]
    arrays: tuple[FusedArray, ...]

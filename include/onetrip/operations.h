/* The vocabulary of a fusion, which onetrip.h describes. */
#ifndef ONETRIP_OPERATIONS_H
#define ONETRIP_OPERATIONS_H

/* An operation's value is real or complex. Below, a, b and c are its operands. */
typedef enum onetrip_opcode {
  ONETRIP_CONSTANT, /* its `constant` */
  ONETRIP_SCALAR,   /* the execution's scalar of its `number` */
  ONETRIP_LOAD,     /* the element of the array of its `number` */

  ONETRIP_STORE,     /* a, into that array */
  ONETRIP_STORE_SUM, /* the same, summed over the batch axes along which the array does not move */
  ONETRIP_TRANSFORM, /* of a. A second one is the way back. Later operations cannot use earlier values */

  /* Of any a. */
  ONETRIP_NEGATE,
  ONETRIP_CONJUGATE,
  ONETRIP_SIGN, /* a / |a|, or 0 */
  ONETRIP_SQRT,
  ONETRIP_EXP,
  ONETRIP_LOG,
  ONETRIP_ROUND_TO_F16,
  ONETRIP_ROUND_TO_BF16,
  /* Of any a, with a real value. */
  ONETRIP_REAL_PART,
  ONETRIP_IMAGINARY_PART,
  ONETRIP_MAGNITUDE,
  ONETRIP_SQUARED_MAGNITUDE,
  ONETRIP_ANGLE,
  /* Of a real a. */
  ONETRIP_LOG1P,
  ONETRIP_TANH,
  ONETRIP_SIGMOID,
  ONETRIP_ERF,
  ONETRIP_FLOOR,
  ONETRIP_ROTATION, /* cos a + i sin a */

  /* Of any a and b. */
  ONETRIP_ADD,
  ONETRIP_SUBTRACT,
  ONETRIP_MULTIPLY,
  ONETRIP_DIVIDE,
  ONETRIP_POWER,
  ONETRIP_EQUAL, /* a comparison is 1 or 0 */
  /* Of real a and b. */
  ONETRIP_LESS,
  ONETRIP_LESS_OR_EQUAL,
  ONETRIP_MINIMUM, /* these two make a clamp, and are NaN if either operand is */
  ONETRIP_MAXIMUM,
  ONETRIP_COMPLEX, /* a + i b */

  ONETRIP_SELECT /* b where the real a is not 0, and otherwise c */
} onetrip_opcode;

/* What an array holds. A load converts it to the plan's precision. The first five can be stored too. */
typedef enum onetrip_element {
  ONETRIP_FLOAT32,
  ONETRIP_FLOAT64,
  ONETRIP_FLOAT16,
  ONETRIP_BFLOAT16,
  ONETRIP_UINT8,
  ONETRIP_INT16,
  ONETRIP_INT32,
  ONETRIP_INT64,
  ONETRIP_OFFSET /* no memory: each element is its own offset, which gives an expression its coordinates */
} onetrip_element;

/* What an index outside the array a b c d finds. Only with the first two may it lie further outside than shown. */
typedef enum onetrip_boundary {
  ONETRIP_ZERO,     /* 0 0 0 0 | a b c d | 0 0 0 0, and nothing is stored there */
  ONETRIP_NEAREST,  /* a a a a | a b c d | d d d d */
  ONETRIP_WRAP,     /* a b c d | a b c d | a b c d */
  ONETRIP_REFLECT,  /*   d c b | a b c d | c b a   */
  ONETRIP_SYMMETRIC /* d c b a | a b c d | d c b a */
} onetrip_boundary;

#endif

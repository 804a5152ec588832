// An expression at a few points at once, one operation after another, so that their loads are under way together.
#pragma once

#include "fftmath/bits.hpp"
#include "fftmath/register_fft.hpp"
#include "onetrip/kernels/arithmetic.hpp"

namespace onetrip {

// What is the same for all the points of a block.
struct Scope {
  const ExpressionTable& table;
  const ExpressionArguments& arguments;
  unsigned round = 0;  // of a block that sums several tiles
};

#ifdef __CUDACC_RTC__

static __device__ constexpr ExpressionTable compiled_table = {ONETRIP_EXPRESSIONS};

template <int Part>
inline constexpr int most_values = compiled_table.count[Part];

// The compiler folds the table only where it is named. Through a pointer, values would stay on the stack.
HOST_DEVICE const ExpressionTable& table_of(const Scope& /*scope*/) { return compiled_table; }

template <int Part, class Body>
HOST_DEVICE void for_each_operation(const Scope& /*scope*/, const Body& body) {
  unrolled<most_values<Part>>([&](auto place) {
    constexpr Operation operation = compiled_table.operations[compiled_table.first[Part] + decltype(place)::value];
    body(Constant<operation.code>{}, operation, decltype(place)::value);
  });
}

#else

template <int Part>
inline constexpr int most_values = max_operations;

HOST_DEVICE const ExpressionTable& table_of(const Scope& scope) { return scope.table; }

template <int Least = 0, int Most = given, class Body>
HOST_DEVICE void with_code(const Operation& operation, int place, const Body& body) {
  if constexpr (Least == Most) {
    body(Constant<Least>{}, operation, place);
  } else {
    constexpr int middle = (Least + Most) / 2;
    operation.code <= middle ? with_code<Least, middle>(operation, place, body)
                             : with_code<middle + 1, Most>(operation, place, body);
  }
}

template <int Part, class Body>
HOST_DEVICE void for_each_operation(const Scope& scope, const Body& body) {
  NO_UNROLL
  for (int place = 0; place < scope.table.count[Part]; ++place)
    with_code(scope.table.operations[scope.table.first[Part] + place], place, body);
}

#endif

// A signal's terms. See FormShape.
template <class Signal>
struct Terms {
  Signal of[max_terms];

  HOST_DEVICE static Terms at(const ExpressionArguments& arguments, Signal signal, int count = max_terms) {
    Terms terms{{signal}};
    UNROLL
    for (int term = 1; term < max_terms; ++term) {
      if (term >= count) break;
      auto rest = static_cast<Signal>(multiply_high(signal, arguments.reciprocals[term - 1]));
      // The reciprocal is rounded up, which shows only past 2^32.
      if (sizeof(Signal) > sizeof(unsigned) && rest * arguments.counts[term - 1] > signal) --rest;
      terms.of[term] = signal = rest;
    }
    return terms;
  }
};

// Each coordinate is two parts, since the points of a butterfly share `base` and have constants in `shift`.
template <class Integer, class Signal = unsigned>
struct Point {
  Integer base[3];
  Integer shift[3];
  Terms<Signal> terms;
  bool exists;
  bool stores;  // where two points stand for one element, only one does

  [[nodiscard]] HOST_DEVICE static Integer weighted(const Scope& scope, int form, const Integer (&coordinates)[3]) {
    Integer sum = 0;
    UNROLL
    for (int axis = 0; axis < 3; ++axis)
      sum += coordinates[axis] * static_cast<Integer>(table_of(scope).weights[form][axis]);
    return sum;
  }

  [[nodiscard]] HOST_DEVICE Word start_of_signal(const Scope& scope, int form) const {
    const FormArguments& own = scope.arguments.forms[form];
    // Single terms may overflow where their sum does not.
    auto sum = static_cast<std::uint64_t>(own.start);
    UNROLL
    for (int term = 0; term < max_terms; ++term) {
      if (term >= table_of(scope).forms[form].terms) break;
      sum += terms.of[term] * static_cast<std::uint64_t>(own.steps[term]);
    }
    return static_cast<Word>(sum);
  }
};

HOST_DEVICE constexpr int bytes_of_element(int element, bool real) {
  const int part = element == ONETRIP_FLOAT64 || element == ONETRIP_INT64   ? 8
                   : element == ONETRIP_FLOAT32 || element == ONETRIP_INT32 ? 4
                   : element == ONETRIP_UINT8 || element == ONETRIP_OFFSET  ? 1
                                                                            : 2;
  return real ? part : 2 * part;
}

// Where a load or a store finds its element.
template <class Integer>
struct Located {
  char* address;
  bool inside;

  template <class Signal>
  HOST_DEVICE Located(const Scope& scope, const Operation& operation, const Point<Integer, Signal>& point)
      : inside(point.exists) {
    Integer offset = point.weighted(scope, operation.form, point.base);
    UNROLL
    for (int form = operation.form + 1; form <= operation.form + operation.index_count; ++form) {
      const FormShape& shape = table_of(scope).forms[form];
      const FormArguments& own = scope.arguments.forms[form];
      if (shape.length_bits > 0) {
        // The shift is a constant. It alone decides for most of the padding, and the rest takes one comparison.
        const Integer shift = point.weighted(scope, form, point.shift);
        inside &= shift < Word{1} << shape.length_bits &&
                  shift < static_cast<Integer>(own.length) - point.weighted(scope, form, point.base);
        continue;
      }
      const Integer index =
          within(shape.boundary, static_cast<Integer>(own.period),
                 static_cast<Integer>(point.start_of_signal(scope, form)) + point.weighted(scope, form, point.base) +
                     point.weighted(scope, form, point.shift));
      if (shape.ends_early) inside &= static_cast<Unsigned>(index) < static_cast<Unsigned>(own.length);
      // An index that only bounds has its stride in the offset's weights.
      if (shape.boundary != ONETRIP_ZERO) offset += index * static_cast<Integer>(own.stride);
    }
    const Word bytes = bytes_of_element(operation.element, operation.real);
    // As a step of a pointer, the shift stays a constant of the instruction.
    address = reinterpret_cast<char*>(  // NOLINT(performance-no-int-to-ptr): offsets have no memory
                  point.start_of_signal(scope, operation.form) + offset * bytes) +
              point.weighted(scope, operation.form, point.shift) * bytes;
  }

 private:
  using Unsigned = typename Either<sizeof(Integer) == sizeof(int), std::uint64_t, unsigned>::Type;

  HOST_DEVICE static Integer least(Unsigned a, Unsigned b) { return static_cast<Integer>(a < b ? a : b); }

  HOST_DEVICE static Integer within(int boundary, Integer period, Integer index) {
    if (boundary == ONETRIP_ZERO) return index;
    if (boundary == ONETRIP_NEAREST) return index < 0 ? 0 : least(index, period - 1);
    if (boundary == ONETRIP_WRAP) return least(least(index, index + period), index - period);
    const Integer gap = boundary == ONETRIP_SYMMETRIC ? 1 : 0;
    if (index < 0) index = -gap - index;
    return least(index, 2 * period - 2 + gap - index);
  }
};

HOST_DEVICE Storage storage_of(const Operation& operation, bool last_use) {
  const Word element = operation.element == ONETRIP_FLOAT16    ? element::f16
                       : operation.element == ONETRIP_BFLOAT16 ? element::bf16
                                                               : element::native;
  return {1, operation.real, element, operation.streams && last_use, !operation.streams};
}

template <class Real>
HOST_DEVICE Complex<Real> load_converted(const Operation& operation, bool last_use, const char* from) {
  const Storage storage = storage_of(operation, last_use);
  const auto integer = [&](auto type) {
    return Complex<Real>{static_cast<Real>(read(storage, reinterpret_cast<const decltype(type)*>(from))), 0};
  };
  switch (operation.element) {
    case ONETRIP_FLOAT64: return complex_cast<Real>(load_element<double>(storage, from));
    case ONETRIP_UINT8: return integer(std::uint8_t{});
    case ONETRIP_INT16: return integer(short{});
    case ONETRIP_INT32: return integer(int{});
    case ONETRIP_INT64: return integer(Word{});
    case ONETRIP_OFFSET: return {static_cast<Real>(reinterpret_cast<Word>(from)), 0};
    default: return complex_cast<Real>(load_element<float>(storage, from));
  }
}

template <class Real>
HOST_DEVICE void store_converted(const Operation& operation, bool last_use, char* to, Complex<Real> value) {
  const Storage storage = storage_of(operation, last_use);
  switch (operation.element) {
    case ONETRIP_FLOAT64: return store_element(storage, to, complex_cast<double>(value));
    case ONETRIP_UINT8: return write(storage, reinterpret_cast<std::uint8_t*>(to), static_cast<std::uint8_t>(value.re));
    default: return store_element(storage, to, complex_cast<float>(value));
  }
}

// Each round of a block adds to the partial sums that its first one stored. One thread does all that for an element, in
// order, so the bits repeat.
template <class Real>
HOST_DEVICE void add_to_partial_sum(const Scope& scope, const Operation& operation, char* to, Complex<Real> value) {
  to -= scope.round * scope.arguments.forms[operation.form].period;
  if (scope.round == 0) return store_element(storage_of(operation, false), to, value);
  add_without_waiting(reinterpret_cast<Real*>(to), value.re);
  if (!operation.real) add_without_waiting(reinterpret_cast<Real*>(to) + 1, value.im);
}

// `values` brings what is given, and takes the last operation's results. With `last_use`, L2 may drop what streams.
template <int Part, int Count, class Real, class Integer, class Signal>
HOST_DEVICE void evaluate(const Scope& scope, bool last_use, const Point<Integer, Signal> (&points)[Count],
                          Complex<Real> (&values)[Count]) {
  Complex<Real> all[most_values<Part> + 1][Count];
  int last = 0;
  for_each_operation<Part>(scope, [&](auto known, const Operation& operation, int place) {
    constexpr int code = decltype(known)::value;
    last = place;
    UNROLL
    for (int i = 0; i < Count; ++i) {
      Complex<Real>& result = all[place][i];
      if constexpr (code == given) {
        result = values[i];
      } else if constexpr (code == ONETRIP_CONSTANT || code == ONETRIP_SCALAR) {
        const Number& own = scope.arguments.numbers[table_of(scope).first[Part] + place];
        result = {sizeof(Real) == sizeof(float) ? own.f32 : static_cast<Real>(own.f64), 0};
      } else if constexpr (code == ONETRIP_LOAD) {
        const Located<Integer> element(scope, operation, points[i]);
        result = element.inside ? load_converted<Real>(operation, last_use, element.address) : Complex<Real>{0, 0};
      } else if constexpr (code == ONETRIP_STORE || code == ONETRIP_STORE_SUM) {
        const Located<Integer> element(scope, operation, points[i]);
        result = all[operation.operands[0]][i];
        if (!element.inside || !points[i].stores) continue;
        code == ONETRIP_STORE ? store_converted(operation, last_use, element.address, result)
                              : add_to_partial_sum(scope, operation, element.address, result);
      } else {
        result = apply<code>(operation, all[operation.operands[0]][i], all[operation.operands[1]][i],
                             all[operation.operands[2]][i]);
      }
    }
  });
  UNROLL
  for (int i = 0; i < Count; ++i) values[i] = all[last][i];
}

}  // namespace onetrip

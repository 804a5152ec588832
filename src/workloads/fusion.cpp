#include "workloads/fusion.hpp"

#include <algorithm>

namespace cufft_bench {

onetrip_array Fusion::array_of(const Array& side) const {
  onetrip_array array = reals({.start = 0, .steps = {}, .batch_steps = {side.distance}});
  array.is_complex = side.real ? 0 : 1;
  const Position steps = side.steps();
  std::copy(steps.end() - transform.shape.rank, steps.end(), array.offset.steps);
  return array;
}

onetrip_array Fusion::reals(const onetrip_form& offset) const {
  return {transform.precision == Precision::f64 ? ONETRIP_FLOAT64 : ONETRIP_FLOAT32, 0, offset, 0, {}};
}

int Fusion::load_input(const onetrip_array& array) { return add({ONETRIP_LOAD, {}, add(array, Source::input), 0}); }

int Fusion::load_table(std::vector<double> values, int axis) {
  onetrip_form offset{};
  offset.steps[axis] = 1;
  return add({ONETRIP_LOAD, {}, add(reals(offset), Source::table, std::move(values)), 0});
}

int Fusion::constant(double value) { return add({ONETRIP_CONSTANT, {}, 0, value}); }

int Fusion::apply(onetrip_opcode code, int a, int b, int c) { return add({code, {a, b, c}, 0, 0}); }

void Fusion::store_output(int value, const onetrip_array& array) {
  add({ONETRIP_STORE, {value}, add(array, Source::output), 0});
}

int Fusion::add(const onetrip_operation& operation) {
  operations.push_back(operation);
  return static_cast<int>(operations.size()) - 1;
}

int Fusion::add(const onetrip_array& array, Source source, std::vector<double> values) {
  arrays.push_back(array);
  sources.push_back(source);
  tables.push_back(std::move(values));
  return static_cast<int>(arrays.size()) - 1;
}

}  // namespace cufft_bench

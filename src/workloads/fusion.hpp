// A workload as one list of operations around its transforms, for a back end that runs such a list as one plan.
#pragma once

#include <vector>

#include "core/problem.hpp"
#include "onetrip/onetrip.h"

namespace cufft_bench {

// onetrip.h has the meaning of the operations and arrays. Each function returns the place of its operation.
struct Fusion {
  // Where an array's elements are.
  enum class Source : std::uint8_t { input, output, table };

  // Of `problem` count only the kind of transform, its direction, its precision and its lengths.
  explicit Fusion(const Problem& problem) : transform(problem) {}

  // One side of a contiguous or strided problem.
  [[nodiscard]] onetrip_array array_of(const Array& side) const;
  // Real numbers in the transform's precision.
  [[nodiscard]] onetrip_array reals(const onetrip_form& offset) const;

  int load_input(const onetrip_array& array);
  // Element i of `values`, where i is the coordinate along that transformed axis.
  int load_table(std::vector<double> values, int axis);
  int constant(double value);
  int apply(onetrip_opcode code, int a, int b = 0, int c = 0);
  void store_output(int value, const onetrip_array& array);

  Problem transform;
  double scale = 1;  // of the last transform's result
  std::vector<onetrip_operation> operations;
  // One of each for every array. Only a table has values.
  std::vector<onetrip_array> arrays;
  std::vector<Source> sources;
  std::vector<std::vector<double>> tables;

 private:
  int add(const onetrip_operation& operation);
  int add(const onetrip_array& array, Source source, std::vector<double> values = {});
};

}  // namespace cufft_bench

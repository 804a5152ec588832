#include "interpose/decode.hpp"

#include <cufft.h>

#include <algorithm>
#include <optional>

#include "backends/tuned_description.hpp"
#include "core/canonical.hpp"
#include "core/case_list.hpp"
#include "core/errors.hpp"
#include "core/validity.hpp"

namespace cufft_bench::interpose {
namespace {

struct Types {
  Kind kind;
  Precision precision;
  int type;
  std::array<int, 3> data_types;
};

constexpr std::array<Types, 12> all_types{{
    {Kind::c2c, Precision::f32, CUFFT_C2C, {CUDA_C_32F, CUDA_C_32F, CUDA_C_32F}},
    {Kind::r2c, Precision::f32, CUFFT_R2C, {CUDA_R_32F, CUDA_C_32F, CUDA_C_32F}},
    {Kind::c2r, Precision::f32, CUFFT_C2R, {CUDA_C_32F, CUDA_R_32F, CUDA_C_32F}},
    {Kind::c2c, Precision::f64, CUFFT_Z2Z, {CUDA_C_64F, CUDA_C_64F, CUDA_C_64F}},
    {Kind::r2c, Precision::f64, CUFFT_D2Z, {CUDA_R_64F, CUDA_C_64F, CUDA_C_64F}},
    {Kind::c2r, Precision::f64, CUFFT_Z2D, {CUDA_C_64F, CUDA_R_64F, CUDA_C_64F}},
    {Kind::c2c, Precision::f16, any_type, {CUDA_C_16F, CUDA_C_16F, CUDA_C_16F}},
    {Kind::r2c, Precision::f16, any_type, {CUDA_R_16F, CUDA_C_16F, CUDA_C_16F}},
    {Kind::c2r, Precision::f16, any_type, {CUDA_C_16F, CUDA_R_16F, CUDA_C_16F}},
    {Kind::c2c, Precision::bf16, any_type, {CUDA_C_16BF, CUDA_C_16BF, CUDA_C_16BF}},
    {Kind::r2c, Precision::bf16, any_type, {CUDA_R_16BF, CUDA_C_16BF, CUDA_C_16BF}},
    {Kind::c2r, Precision::bf16, any_type, {CUDA_C_16BF, CUDA_R_16BF, CUDA_C_16BF}},
}};

// The first embedding means nothing, and neither does the distance in a batch of one.
std::optional<SideLayout> layout_of(const SideCall& side, const PlanCall& call) {
  const SideLayout layout{.form = SideLayout::Form::strided,
                          .stride = side.stride,
                          .distance = call.batch > 1 ? side.distance : 1,
                          .pitch = call.rank > 1 ? side.embedding.at(call.rank - 1) : 0,
                          .height = call.rank > 2 ? side.embedding[1] : 0};
  const bool positive = layout.stride > 0 && layout.distance > 0 && (call.rank < 2 || layout.pitch > 0) &&
                        (call.rank < 3 || layout.height > 0);
  return positive ? std::optional(layout) : std::nullopt;
}

bool can_be_typed(const std::string& name) {
  try {
    parse_problem(name);
    return true;
  } catch (const UsageError&) {
    return false;
  }
}

}  // namespace

Decoded decode(const PlanCall& call, bool inverse, bool in_place) {
  const auto* types = std::ranges::find_if(all_types, [&](const Types& known) {
    if (call.type != any_type) return known.type == call.type;
    // Programs also give a real execution type, and cuFFT takes its precision.
    return known.data_types[0] == call.data_types[0] && known.data_types[1] == call.data_types[1] &&
           std::ranges::count(known.data_types, call.data_types[2]) > 0;
  });
  if (types == all_types.end() || call.rank < 1 || call.rank > 3) {
    return {"unknown", "its rank or types are unknown"};
  }
  const Direction direction = inverse ? Direction::inverse : Direction::forward;
  Problem problem{.shape = shape_of({call.lengths.begin(), call.lengths.begin() + call.rank}),
                  .batch = call.batch,
                  .precision = types->precision,
                  .direction = types->kind == Kind::c2c ? direction : own_direction(types->kind),
                  .placement = in_place ? Placement::in_place : Placement::out_of_place,
                  .kind = types->kind};
  const auto refused = [&](const char* obstacle) { return Decoded{problem_name(problem), obstacle}; };
  if (!can_be_typed(problem_name(problem))) return refused("the benchmark does not take its size");
  if (call.has_free_strides) return refused("its strides are not those of nested arrays");
  if (call.input.embedded != call.output.embedded) return refused("only one side has an embedding");
  // Without embeddings, cuFFT ignores strides and distances.
  if (call.input.embedded) {
    const auto input = layout_of(call.input, call);
    const auto output = layout_of(call.output, call);
    if (!input || !output) return refused("a stride, distance or embedding is not positive");
    problem.layout = {*input, output};
  }
  if (!is_valid(problem)) return refused("its rows or its outputs overlap");
  problem = canonical(problem);
  const std::string name = problem_name(problem);
  if (!can_be_typed(name)) return refused("the benchmark does not take its layout");
  return {name, "", description_of(problem, 0), problem.inverse() ? ONETRIP_INVERSE : ONETRIP_FORWARD,
          problem.input_overlaps()};
}

bool is_regular(const ExecCall& call, const onetrip_transform& transform) {
  // By onetrip's numbers for the precision and the kind.
  constexpr int types[2][3]{{CUFFT_C2C, CUFFT_R2C, CUFFT_C2R}, {CUFFT_Z2Z, CUFFT_D2Z, CUFFT_Z2D}};
  const bool typed_alike = call.type == any_type || (transform.precision <= ONETRIP_F64 &&
                                                     call.type == types[transform.precision][transform.kind]);
  const bool directed =
      transform.kind != ONETRIP_C2C || call.direction == CUFFT_FORWARD || call.direction == CUFFT_INVERSE;
  // Real data too needs the alignment of complex.
  const auto aligned = [&](const void* data) {
    return data != nullptr && reinterpret_cast<std::uintptr_t>(data) % (2 * bytes_per_number(transform.precision)) == 0;
  };
  return typed_alike && directed && aligned(call.input) && aligned(call.output);
}

}  // namespace cufft_bench::interpose

// The C interface.
#include "onetrip/onetrip.h"

#include "onetrip/api/choose.hpp"
#include "onetrip/api/dense.hpp"
#include "onetrip/api/plan.hpp"
#include "onetrip/api/validate.hpp"
#include "onetrip/planner/cards.hpp"
#include "onetrip/run/graphs.hpp"

namespace onetrip {
namespace {

// Not a std::string, so that reporting a failure cannot fail.
thread_local char last_error[2048];

template <class Body>
onetrip_status guarded(const Body& body) noexcept {
  const auto report = [](onetrip_status status, const char* cause) {
    std::snprintf(last_error, sizeof last_error, "%s", cause);
    return status;
  };
  try {
    body();
    return ONETRIP_SUCCESS;
  } catch (const Failure& failure) {
    return report(failure.status, failure.what());
  } catch (const std::bad_alloc&) {
    return report(ONETRIP_OUT_OF_MEMORY, "the host is out of memory");
  } catch (const std::exception& error) {
    return report(ONETRIP_INTERNAL_ERROR, error.what());
  }
}

onetrip_plan*& cleared(onetrip_plan** plan) {
  require(plan != nullptr, "the place for the plan is null");
  return *plan = nullptr;
}

void require_entry(const onetrip_plan* plan, Entry entry) {
  require(plan != nullptr, "the plan is null");
  const std::array functions{"onetrip_execute", "onetrip_execute_filtering", "onetrip_execute_fusion"};
  require(plan->job.entry == entry, "the plan is one that ", functions.at(static_cast<int>(plan->job.entry)), " runs");
}

double sign_of(const onetrip_direction& direction) {
  const int exponent = number_in(direction);
  require(exponent == ONETRIP_FORWARD || exponent == ONETRIP_INVERSE, "the direction ", exponent,
          " is neither ONETRIP_FORWARD nor ONETRIP_INVERSE");
  return -exponent;
}

// `complete` adds the rest of a short form to its description.
template <class Complete>
onetrip_status plan_short_form(const onetrip_transform* transform, onetrip_plan** plan, const Complete& complete) {
  onetrip_description description{};
  const onetrip_status status = guarded([&] {
    cleared(plan);
    require(transform != nullptr, "the transform is null");
    description = describing(*transform);
    complete(description);
  });
  return status == ONETRIP_SUCCESS ? onetrip_plan_described(&description, plan) : status;
}

}  // namespace
}  // namespace onetrip

using namespace onetrip;

onetrip_status onetrip_describe_dense(onetrip_kind kind, onetrip_precision precision, unsigned flags, int rank,
                                      const int64_t* lengths, int64_t batch, onetrip_transform* transform) {
  return guarded([&] {
    require(transform != nullptr, "the place for the transform is null");
    *transform = {{}, {}, flags, rank, {}, 1, {{batch, 0, 0}}};
    // As bytes, since they may be any number.
    std::memcpy(&transform->kind, &kind, sizeof kind);
    std::memcpy(&transform->precision, &precision, sizeof precision);
    lay_out_densely(*transform, lengths);
  });
}

onetrip_status onetrip_plan_described(const onetrip_description* description, onetrip_plan** plan) {
  return guarded([&] {
    onetrip_plan*& result = cleared(plan);
    require(description != nullptr, "the description is null");
    result = new onetrip_plan(validated(*description));
  });
}

onetrip_status onetrip_plan_transform(const onetrip_transform* transform, onetrip_plan** plan) {
  return plan_short_form(transform, plan, [](onetrip_description& /*description*/) {});
}

onetrip_status onetrip_plan_padded(const onetrip_transform* transform, const int64_t* input_lengths,
                                   onetrip_plan** plan) {
  return plan_short_form(transform, plan, [&](onetrip_description& description) {
    require(input_lengths != nullptr, "the input's lengths are null");
    description.input_lengths = input_lengths;
  });
}

onetrip_status onetrip_plan_filtering(const onetrip_transform* transform, const onetrip_filtering* filtering,
                                      onetrip_plan** plan) {
  return plan_short_form(transform, plan, [&](onetrip_description& description) {
    require(filtering != nullptr, "the filtering is null");
    description.filtering = filtering;
  });
}

onetrip_status onetrip_plan_convolution(const onetrip_transform* transform, const double* taps, int64_t tap_count,
                                        int64_t skipped, onetrip_plan** plan) {
  return plan_short_form(transform, plan, [&](onetrip_description& description) {
    require(taps != nullptr, "the taps are null");
    description.taps = taps;
    description.tap_count = tap_count;
    description.skipped = skipped;
  });
}

int onetrip_is_final(const onetrip_plan* plan) { return plan == nullptr || !plan->promotion ? 1 : 0; }

onetrip_status onetrip_plan_faster(const onetrip_plan* plan, int awaited, onetrip_plan** faster) {
  return guarded([&] {
    onetrip_plan*& result = cleared(faster);
    require(plan != nullptr, "the plan is null");
    const CompiledChain* chain = plan->promotion ? plan->promotion->chain(awaited != 0) : nullptr;
    if (chain != nullptr) result = new onetrip_plan(*plan, *chain);
  });
}

void onetrip_note_use(const onetrip_plan* plan) {
  if (plan != nullptr && plan->promotion) plan->promotion->note_execution();
}

void onetrip_destroy(onetrip_plan* plan) { delete plan; }

size_t onetrip_workspace_bytes(const onetrip_plan* plan) { return plan == nullptr ? 0 : plan->workspace_bytes(); }

size_t onetrip_table_bytes(const onetrip_plan* plan) { return plan == nullptr ? 0 : plan->runner->tables.bytes(); }

int onetrip_device(const onetrip_plan* plan) { return plan == nullptr ? -1 : plan->device; }

const char* onetrip_route(const onetrip_plan* plan) { return plan == nullptr ? "" : plan->route.c_str(); }

onetrip_status onetrip_execute(const onetrip_plan* plan, const void* input, void* output, onetrip_direction direction,
                               double scale, void* workspace, size_t workspace_bytes, CUstream_st* stream) {
  return guarded([&] {
    require_entry(plan, Entry::transform);
    const double sign = sign_of(direction);
    require(sign > 0 || !plan->job.transform.convolves(), "a convolution has no inverse");
    const std::array arrays{const_cast<void*>(input), output};
    plan->execute({arrays.data(), nullptr, workspace, sign, scale}, workspace_bytes, stream);
  });
}

onetrip_status onetrip_execute_filtering(const onetrip_plan* plan, const void* input, void* output, const void* spectra,
                                         double scale, void* workspace, size_t workspace_bytes, CUstream_st* stream) {
  return guarded([&] {
    require_entry(plan, Entry::filtering);
    const std::array arrays{const_cast<void*>(input), output, const_cast<void*>(spectra)};
    plan->execute({arrays.data(), nullptr, workspace, 1, scale}, workspace_bytes, stream);
  });
}

onetrip_status onetrip_execute_fusion(const onetrip_plan* plan, void* const* arrays, const double* scalars,
                                      onetrip_direction direction, double scale, void* workspace,
                                      size_t workspace_bytes, CUstream_st* stream) {
  return guarded([&] {
    require_entry(plan, Entry::fusion);
    plan->execute({arrays, scalars, workspace, sign_of(direction), scale}, workspace_bytes, stream);
  });
}

onetrip_status onetrip_watch_capture(CUstream_st* stream, uint64_t* capture) {
  return guarded([&] {
    require(capture != nullptr, "the place for the capture's number is null");
    *capture = watch_capture(stream);
  });
}

int onetrip_graph_lives(uint64_t capture) { return graph_lives(capture) ? 1 : 0; }

onetrip_status onetrip_precompile_described(const onetrip_description* descriptions, size_t count, const char* card) {
  return guarded([&] {
    require(descriptions != nullptr || count == 0, "the list of descriptions is null");
    const Card limits = card != nullptr ? card_named(card) : current_card();
    on_all_cores(count, [&](std::size_t i) {
      const Job job = validated(descriptions[i]);
      if ((job.flags & ONETRIP_GENERAL) == 0) likeliest_chain(job, as_flagged(limits, job.flags));
    });
  });
}

onetrip_status onetrip_precompile(const onetrip_transform* transforms, size_t transform_count,
                                  const onetrip_transform* convolutions, size_t convolution_count, const char* card) {
  std::vector<onetrip_description> all;
  const onetrip_status status = guarded([&] {
    require((transforms != nullptr || transform_count == 0) && (convolutions != nullptr || convolution_count == 0),
            "a list of transforms is null");
    for (size_t i = 0; i < transform_count; ++i) all.push_back(describing(transforms[i]));
    for (size_t i = 0; i < convolution_count; ++i) all.push_back(describing_convolution(convolutions[i], 0));
  });
  return status == ONETRIP_SUCCESS ? onetrip_precompile_described(all.data(), all.size(), card) : status;
}

const char* onetrip_last_error() { return last_error; }

const char* onetrip_version() { return ONETRIP_VERSION; }

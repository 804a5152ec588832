// The C interface.
#include "onetrip/onetrip.h"

#include <cmath>

#include "onetrip/api/choose.hpp"
#include "onetrip/api/validate.hpp"
#include "onetrip/failure.hpp"
#include "onetrip/jit/compiler.hpp"
#include "onetrip/planner/cards.hpp"
#include "onetrip/planner/layouts.hpp"

struct onetrip_plan {  // NOLINT(readability-identifier-naming)
  onetrip::Transform transform;
  CUcontext context = nullptr;
  int device = 0;
  std::unique_ptr<onetrip::Runner> runner;
  std::string route;
};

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

Card as_flagged(const Card& card, const onetrip_transform& description) {
  return (description.flags & ONETRIP_PLAIN) != 0 ? plain_form(card) : card;
}

onetrip_plan*& cleared(onetrip_plan** plan) {
  require(plan != nullptr, "the place for the plan is null");
  return *plan = nullptr;
}

onetrip_plan* make_plan(const onetrip_transform& description, const Transform& transform, Taps taps) {
  auto plan = std::make_unique<onetrip_plan>();
  plan->transform = transform;
  plan->context = current_context();
  const OutsideCapture outside;
  check_cuda(cudaGetDevice(&plan->device), "finding a CUDA device");
  plan->runner = choose_runner(transform, as_flagged(current_card(), description), taps,
                               (description.flags & ONETRIP_MEASURE) != 0);
  plan->route = plan->runner->description();
  return plan.release();
}

void execute(const onetrip_plan& plan, Execution execution, std::size_t workspace_bytes, cudaStream_t stream) {
  validate(plan.transform, execution, workspace_bytes, static_cast<Word>(onetrip_workspace_bytes(&plan)));
  execution.workspace = static_cast<char*>(execution.workspace) +
                        -reinterpret_cast<std::uintptr_t>(execution.workspace) % workspace_alignment;
  const ContextScope scope(plan.context);
  plan.runner->enqueue(execution, stream);
}

}  // namespace
}  // namespace onetrip

using namespace onetrip;

onetrip_status onetrip_plan_transform(const onetrip_transform* transform, onetrip_plan** plan) {
  return guarded([&] {
    onetrip_plan*& result = cleared(plan);
    const Transform valid = validated(transform);
    result = make_plan(*transform, valid, {});
  });
}

onetrip_status onetrip_plan_padded(const onetrip_transform* transform, const int64_t* input_lengths,
                                   onetrip_plan** plan) {
  return guarded([&] {
    onetrip_plan*& result = cleared(plan);
    const Transform valid = validated_padded(transform, input_lengths);
    result = make_plan(*transform, valid, {});
  });
}

onetrip_status onetrip_plan_filtering(const onetrip_transform* transform, const onetrip_filtering* filtering,
                                      onetrip_plan** plan) {
  return guarded([&] {
    onetrip_plan*& result = cleared(plan);
    const Transform valid = validated_filtering(transform, filtering);
    result = make_plan(*transform, valid, {});
  });
}

onetrip_status onetrip_plan_convolution(const onetrip_transform* transform, const double* taps, int64_t tap_count,
                                        int64_t skipped, onetrip_plan** plan) {
  return guarded([&] {
    onetrip_plan*& result = cleared(plan);
    const Transform valid = validated(transform, skipped);
    require(taps != nullptr, "the taps are null");
    require(tap_count >= 1 && tap_count <= valid.length(), "there are ", tap_count,
            " taps, and a signal takes from 1 to ", valid.length());
    // A Complex needs more alignment than the caller's doubles have.
    std::vector<Complex<double>> aligned(tap_count);
    for (int64_t i = 0; i < tap_count; ++i) aligned[i] = {taps[2 * i], taps[2 * i + 1]};
    result = make_plan(*transform, valid, aligned);
  });
}

void onetrip_destroy(onetrip_plan* plan) {
  const std::unique_ptr<onetrip_plan> owner(plan);
  if (plan == nullptr) return;
  guarded([&] {
    const ContextScope scope(plan->context);
    const OutsideCapture outside;
    plan->runner.reset();
  });
}

size_t onetrip_workspace_bytes(const onetrip_plan* plan) {
  // Room to align it.
  return plan == nullptr || plan->runner->workspace_bytes() == 0
             ? 0
             : plan->runner->workspace_bytes() + workspace_alignment;
}

int onetrip_device(const onetrip_plan* plan) { return plan == nullptr ? -1 : plan->device; }

const char* onetrip_route(const onetrip_plan* plan) { return plan == nullptr ? "" : plan->route.c_str(); }

onetrip_status onetrip_execute(const onetrip_plan* plan, const void* input, void* output, onetrip_direction direction,
                               double scale, void* workspace, size_t workspace_bytes, CUstream_st* stream) {
  return guarded([&] {
    require(plan != nullptr, "the plan is null");
    const int sign = number_in(direction);
    require(sign == ONETRIP_FORWARD || sign == ONETRIP_INVERSE, "the direction ", sign,
            " is neither ONETRIP_FORWARD nor ONETRIP_INVERSE");
    require(sign == ONETRIP_FORWARD || plan->transform.kind != Kind::convolve, "a convolution has no inverse");
    require(!plan->transform.takes_spectra, "the plan is a filtering, which onetrip_execute_filtering runs");
    execute(*plan, {input, output, workspace, -static_cast<double>(sign), scale}, workspace_bytes, stream);
  });
}

onetrip_status onetrip_execute_filtering(const onetrip_plan* plan, const void* input, void* output, const void* spectra,
                                         double scale, void* workspace, size_t workspace_bytes, CUstream_st* stream) {
  return guarded([&] {
    require(plan != nullptr, "the plan is null");
    require(plan->transform.takes_spectra, "the plan is not a filtering");
    execute(*plan, {input, output, workspace, 1, scale, spectra}, workspace_bytes, stream);
  });
}

onetrip_status onetrip_precompile(const onetrip_transform* transforms, size_t transform_count,
                                  const onetrip_transform* convolutions, size_t convolution_count, const char* card) {
  return guarded([&] {
    require((transforms != nullptr || transform_count == 0) && (convolutions != nullptr || convolution_count == 0),
            "a list of transforms is null");
    const Card limits = card != nullptr ? card_named(card) : current_card();
    on_all_cores(transform_count + convolution_count, [&](std::size_t i) {
      const bool convolves = i >= transform_count;
      const onetrip_transform& description = convolves ? convolutions[i - transform_count] : transforms[i];
      precompile(validated(&description, convolves ? std::optional<Word>(0) : std::nullopt),
                 as_flagged(limits, description));
    });
  });
}

const char* onetrip_last_error() { return last_error; }

const char* onetrip_version() { return ONETRIP_VERSION; }

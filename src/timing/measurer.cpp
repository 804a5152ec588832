#include "timing/measurer.hpp"

#include <new>

#include "core/errors.hpp"
#include "core/stopwatch.hpp"
#include "timing/energy.hpp"
#include "timing/transfers.hpp"
#include "verify/verify.hpp"
#include "workloads/workload.hpp"

namespace cufft_bench {

// The buffers come first, so that a case too large is refused before a planner spends minutes on it.
Measurer::Current::Current(Device& device, const Method& method, const Backend& backend, const Problem& problem)
    : backend(backend.name), buffers(device, problem, method.executions_per_sample(problem)) {
  device.synchronize();
  const Stopwatch planning;
  plan = plan_case(backend, problem);
  device.synchronize();
  plan_seconds = planning.seconds();
  plan->stage(buffers.input(0), buffers.output(0));
  operation = [this, stream = device.stream()](const void* input, void* output) {
    plan->execute(input, output, stream);
  };
  sampler = std::make_unique<Sampler>(device, method, buffers, operation);
}

template <class Step>
void Measurer::attempt(const Step& step) {
  if (result_.status != Status::ok) return;
  const auto give_up = [this](Status status, const char* reason) {
    current_.reset();
    result_ = {};
    result_.status = status;
    result_.reason = reason;
  };
  try {
    step();
  } catch (const Unsupported& error) {
    give_up(Status::unsupported, error.what());
  } catch (const OutOfMemory& error) {
    give_up(Status::out_of_memory, error.what());
  } catch (const std::bad_alloc&) {
    give_up(Status::out_of_memory, "the host is out of memory");
  } catch (const WrongOutput& error) {
    give_up(Status::wrong, error.what());
  } catch (const std::exception& error) {
    give_up(Status::failed, error.what());
  }
}

void Measurer::begin(const Backend& backend, const Problem& problem) {
  result_ = {};
  samples_.clear();
  if (current_ && problem == problem_ && backend.name == current_->backend) return;
  current_.reset();
  if (problem != problem_) {
    problem_ = problem;
    reference_.reset();
    copy_seconds_.reset();
  }
  attempt([&] {
    require_offered(backend, problem);
    current_ = std::make_unique<Current>(device_, method_, backend, problem);
  });
}

std::int64_t Measurer::default_samples() const { return current_ ? current_->sampler->default_samples() : min_samples; }

void Measurer::take_samples(std::int64_t count) {
  attempt([&] {
    for (std::int64_t taken = 0; taken < count; ++taken) {
      const Reading reading = current_->sampler->sample();
      samples_.push_back(reading.seconds);
      if (reading.ungated) ++result_.ungated_samples;
    }
  });
}

Measurement Measurer::finish() {
  attempt([&] {
    result_.conditions = device_.conditions();
    Buffers& buffers = current_->buffers;
    // One more sample runs exactly what was timed, the graph included.
    buffers.poison_output();
    current_->plan->stage(buffers.input(0), buffers.output(0));
    current_->sampler->sample();
    current_->plan->unstage(buffers.output(0));
    const Workload workload = workload_of(problem_.kind);
    if (!reference_) reference_ = workload.truth.reference(problem_);
    result_.rel_error =
        verify(workload.truth, problem_, *reference_, buffers.output(buffers.executions() - 1), device_.queue());
    if (!copy_seconds_) {
      copy_seconds_ = median_seconds(device_, method_, buffers, [this](const void* from, void* to) {
        device_.copy(from, to, copy_bytes(problem_));
      });
    }

    Summary summary = summarise(std::move(samples_));
    result_.seconds = summary.median;
    result_.noise = summary.noise;
    result_.samples = std::move(summary.spread);
    result_.copy_seconds = *copy_seconds_;
    // Another process takes the card in slices, which hit the copy and the case unequally. Where NVML does not show
    // it, the sign is a case far faster than its ceiling.
    const bool implausible = device_.kind() == DeviceKind::cuda && result_.seconds < result_.copy_seconds / 2;
    result_.copy_is_unreliable = result_.conditions.other_processes > 0 || implausible;
    if (result_.copy_is_unreliable) copy_seconds_.reset();
    result_.plan_seconds = current_->plan_seconds;
    result_.workspace_bytes = current_->plan->workspace_bytes();
    result_.route = current_->plan->route();
    result_.module_seconds = current_->plan->module_seconds();
    if (method_.whole_cost && device_.kind() == DeviceKind::cuda && workload.times_transfers) {
      result_.transfers = time_with_transfers(device_, problem_, buffers, current_->operation);
    }
    if (method_.energy) result_.joules = joules_per_execution(device_, buffers, current_->operation, summary.median);
  });
  return result_;
}

Measurement Measurer::measure(const Backend& backend, const Problem& problem) {
  begin(backend, problem);
  take_samples(default_samples());
  return finish();
}

}  // namespace cufft_bench

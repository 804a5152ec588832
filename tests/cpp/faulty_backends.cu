#include "faulty_backends.hpp"

#include <algorithm>
#include <chrono>
#include <thread>

#include "cuda/launch.cuh"
#include "fftmath/textbook.hpp"

namespace cufft_bench {
namespace {

enum class Damage { reverse_bits, swap_two_points, swap_two_signals, lose_digits, one_nan };

// The local kinds hit signal 1, which the reference does not sample in a large batch.
template <class Real>
HOST_DEVICE void damage_point(Damage damage, Complex<Real>* output, std::int64_t length, std::int64_t point) {
  const auto swap_with = [&](std::int64_t other) {
    const Complex<Real> own = output[point];
    output[point] = output[other];
    output[other] = own;
  };
  if (damage == Damage::reverse_bits) bit_reversal_step(output, output, log2_of(length), point);
  if (damage == Damage::swap_two_points && point == length + length / 2) swap_with(point + 1);
  if (damage == Damage::swap_two_signals && point / length == 1) swap_with(point + length);
  if (damage == Damage::lose_digits) output[point].re *= sizeof(Real) == sizeof(float) ? 1.0001 : 1.000000000001;
  if (damage == Damage::one_nan && point == length + 1) output[point].im = NAN;
}

template <class Real>
__global__ void damage_kernel(Damage damage, Complex<Real>* output, std::int64_t length, std::int64_t points) {
  if (cuda::thread_index() < points) damage_point(damage, output, length, cuda::thread_index());
}

__global__ void trap_kernel() { __trap(); }

// One call of execute(), with a right plan at hand.
struct Call {
  Plan& right;
  const Problem& problem;
  const void* input;
  void* output;
  StreamHandle stream;
  int earlier_calls;

  void run() const { right.execute(input, output, stream); }
};

using Behaviour = std::function<void(const Call&)>;

struct FaultyPlan final : Plan {
  void execute(const void* input, void* output, StreamHandle stream) override {
    behaviour({*right, problem, input, output, stream, calls++});
  }

  std::unique_ptr<Plan> right;
  Problem problem;
  Behaviour behaviour;
  int calls = 0;
};

template <class Real>
void damage_output(Damage damage, const Call& call) {
  auto* output = static_cast<Complex<Real>*>(call.output);
  const std::int64_t points = call.problem.points();
  if (call.stream != nullptr) {
    cuda::launch_threads(points, call.stream, damage_kernel<Real>, damage, output, call.problem.length, points);
  } else {
    for (std::int64_t point = 0; point < points; ++point) damage_point(damage, output, call.problem.length, point);
  }
}

Behaviour damaging(Damage damage) {
  return [damage](const Call& call) {
    call.run();
    (call.problem.precision == Precision::f32 ? damage_output<float> : damage_output<double>)(damage, call);
  };
}

void add_faults(const Backend& right, std::vector<Backend>& backends) {
  const auto add = [&](std::string_view name, Behaviour behaviour, std::function<void(Problem&)> misread = {}) {
    backends.push_back({name, right.device, false, [=](Problem problem) {
                          if (misread) misread(problem);
                          auto plan = std::make_unique<FaultyPlan>();
                          plan->right = right.plan(problem);
                          plan->problem = problem;
                          plan->behaviour = behaviour;
                          return plan;
                        }});
  };
  add("wrong_sign", &Call::run,
      [](Problem& problem) { problem.direction = problem.inverse() ? Direction::forward : Direction::inverse; });
  add("skips_last_signal", &Call::run, [](Problem& problem) { --problem.batch; });
  add("bit_reversed", damaging(Damage::reverse_bits));
  add("swaps_two_points", damaging(Damage::swap_two_points));
  add("swaps_two_signals", damaging(Damage::swap_two_signals));
  add("loses_digits", damaging(Damage::lose_digits));
  add("one_nan", damaging(Damage::one_nan));
  add("does_nothing", [](const Call&) {});
  add("right_only_once", [](const Call& call) {
    if (call.earlier_calls == 0) call.run();
  });
  add("throws_on_call_60", [](const Call& call) {
    std::this_thread::sleep_for(std::chrono::microseconds(500));
    if (call.earlier_calls >= 60) throw std::runtime_error("a \"planned\" failure");
    call.run();
  });
  add("hangs", [](const Call&) { std::this_thread::sleep_for(std::chrono::hours(1)); });
  if (right.device != DeviceKind::cuda) return;
  add("synchronises", [](const Call& call) {
    call.run();
    CUDA_CHECK(cudaStreamSynchronize(call.stream));
  });
  add("kills_context", [](const Call& call) { cuda::launch_threads(1, call.stream, trap_kernel); });
}

}  // namespace

std::vector<Backend> faulty_backends() {
  std::vector<Backend> backends;
  for (const Backend& backend : all_backends()) {
    if (backend.name == "radix2") add_faults(backend, backends);
  }
  return backends;
}

}  // namespace cufft_bench

#include "faulty_backends.hpp"

#include <algorithm>
#include <chrono>
#include <thread>

#include "backends/backends.hpp"
#include "cuda/for_each.cuh"
#include "cuda/launch.cuh"
#include "fftmath/bits.hpp"
#include "verify/stored.hpp"

namespace cufft_bench {
namespace {

enum class Damage { reverse_bits, swap_two_points, swap_two_signals, lose_digits, one_nan };

// The local kinds hit signal 1, which the reference does not sample in a large batch.
struct DamageElement {
  Damage damage;
  Array array;
  void* output;

  [[nodiscard]] HOST_DEVICE std::int64_t offset(std::int64_t element) const {
    return array.offset(element / array.width / array.rows, element / array.width % array.rows, element % array.width);
  }

  HOST_DEVICE void operator()(std::int64_t element) const {
    const std::int64_t length = array.rows * array.width;
    const auto load = [&](std::int64_t from) { return load_element(array, output, offset(from)); };
    const auto store = [&](std::int64_t to, Complex<double> value) { store_element(array, output, offset(to), value); };
    const auto swap_with = [&](std::int64_t other) {
      if (other <= element || other >= array.elements()) return;
      const Complex<double> own = load(element);
      store(element, load(other));
      store(other, own);
    };
    const std::int64_t position = element % length;
    if (damage == Damage::reverse_bits && is_power_of_two(length))
      swap_with(element - position + reverse_bits(position, log2_of(length)));
    if (damage == Damage::swap_two_points && element == length + length / 3 + 1) swap_with(element + 1);
    if (damage == Damage::swap_two_signals && element / length == 1) swap_with(element + length);
    if (damage == Damage::lose_digits)
      store(element, (array.precision == Precision::f32 ? 1.0001 : 1.000000000001) * load(element));
    if (damage == Damage::one_nan && element == length + 1) store(element, {NAN, 0});
  }
};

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
  [[nodiscard]] std::string route() const override { return std::string(word(problem.direction)); }

  std::unique_ptr<Plan> right;
  Problem problem;
  Behaviour behaviour;
  int calls = 0;
};

Behaviour damaging(DeviceKind device, Damage damage) {
  return [device, damage](const Call& call) {
    call.run();
    const Array array = call.problem.output();
    for_each_index(device, array.elements(), call.stream, DamageElement{damage, array, call.output});
  };
}

void add_faults(const Backend& right, std::vector<Backend>& backends) {
  const auto add = [&](std::string_view name, Behaviour behaviour, std::function<void(Problem&)> misread = {}) {
    const auto spoil = [=](Problem problem) {
      if (misread) misread(problem);
      auto plan = std::make_unique<FaultyPlan>();
      plan->right = right.plan(problem);
      plan->problem = problem;
      plan->behaviour = behaviour;
      return plan;
    };
    Backend faulty = right;
    faulty.name = name;
    faulty.runs_by_default = false;
    faulty.plan = spoil;
    backends.push_back(faulty);
  };
  add("wrong_sign", &Call::run,
      [](Problem& problem) { problem.direction = problem.inverse() ? Direction::forward : Direction::inverse; });
  add("skips_last_signal", &Call::run,
      [](Problem& problem) { problem.batch = std::max<std::int64_t>(problem.batch - 1, 1); });
  add("bit_reversed", damaging(right.device, Damage::reverse_bits));
  add("swaps_two_points", damaging(right.device, Damage::swap_two_points));
  add("swaps_two_signals", damaging(right.device, Damage::swap_two_signals));
  add("loses_digits", damaging(right.device, Damage::lose_digits));
  add("one_nan", damaging(right.device, Damage::one_nan));
  add("does_nothing", [](const Call&) {});
  add("right_only_once", [](const Call& call) {
    if (call.earlier_calls == 0) call.run();
  });
  add("throws_on_call_60", [](const Call& call) {
    std::this_thread::sleep_for(std::chrono::microseconds(500));
    if (call.earlier_calls >= 60) throw std::runtime_error("a \"planned\" failure");
    call.run();
  });
  add("fails_to_prepare", &Call::run);
  backends.back().prepare = [](const std::vector<Problem>& problems, const std::string&) {
    std::string names;
    for (const Problem& problem : problems) names += ' ' + problem_name(problem);
    throw std::runtime_error("it was given" + names);
  };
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
    if (backend.name == "cufft" || backend.name == "fftw") add_faults(backend, backends);
  }
  return backends;
}

}  // namespace cufft_bench

// Runs the general kernel's steps on the CPU, with its own code.
#include "onetrip/general/tile.hpp"
#include "route_emulator.hpp"

namespace onetrip {
namespace {

using namespace general;

// Its threads run one after another.
class EmulatedBlock {
 public:
  // Bytes of all ones are NaN, and AddressSanitizer guards the end.
  EmulatedBlock(const BlockSize& size, unsigned number)
      : threads_(size.threads), number_(number), shared_(size.shared_bytes, -1) {}

  [[nodiscard]] unsigned threads() const { return threads_; }
  [[nodiscard]] unsigned number() const { return number_; }
  [[nodiscard]] char* shared() const { return shared_.data(); }

  template <class Value>
  static void start_copy(Value& to, const char* from) {
    to = *reinterpret_cast<const Value*>(from);
  }
  static void end_copies() {}

  template <class Body>
  void in_step(const Body& body) const {
    const std::vector<char> before = shared_;
    for (unsigned thread = 0; thread < threads_; ++thread) body(thread, before.data(), [] {});
  }

 private:
  unsigned threads_;
  unsigned number_;
  mutable std::vector<char> shared_;
};

template <class Real>
void run_steps(const Transform& transform, const Steps& steps, Taps taps, Execution execution) {
  const Word length = transform.length();
  std::vector<Complex<Real>> response(taps.empty() ? 0 : window_of(transform));
  const Response entry = response_of({std::ssize(response), length, length, length, {}}, taps);
  for (Word place = 0; place < std::ssize(response); ++place) response[place] = complex_cast<Real>(entry(place));
  execution.filter = response.data();
  steps.for_each_launch(execution, [&](const StepLaunch& launch, std::size_t /*number*/, const Execution& own) {
    const Step step = bound(launch, own, sizeof(Complex<Real>));
    // Backwards, since blocks may run in any order.
    for (Word number = launch.blocks; number-- > 0;) {
      const EmulatedBlock block(launch.size, number);
      const Tile<Real, EmulatedBlock> tile(step, block);
      tile.place_lines();
      tile.run();
    }
  });
}

}  // namespace

void emulate_steps(const Transform& transform, const Steps& steps, Taps taps, Execution execution) {
  (transform.precision == Precision::f64 ? run_steps<double> : run_steps<float>)(transform, steps, taps, execution);
}

}  // namespace onetrip

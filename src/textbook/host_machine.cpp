#include "cuda/memory_space.hpp"
#include "fftmath/textbook.hpp"
#include "textbook/machine.hpp"

namespace cufft_bench {
namespace {

template <class Real>
class HostMachine final : public Machine {
 public:
  HostMachine() : Machine(memory_of(DeviceKind::cpu)) {}

  void bit_reversal(const void* input, void* output, int log2_length, std::int64_t points,
                    StreamHandle /*stream*/) const override {
    for (std::int64_t point = 0; point < points; ++point)
      bit_reversal_step(typed(input), typed(output), log2_length, point);
  }

  void butterfly(void* data, const void* twiddles, int log2_length, int stage, std::int64_t pairs,
                 StreamHandle /*stream*/) const override {
    for (std::int64_t pair = 0; pair < pairs; ++pair)
      butterfly_step(typed(data), typed(twiddles), log2_length, stage, pair);
  }

  void transpose(const void* input, void* output, int log2_height, int log2_width, std::int64_t points,
                 StreamHandle /*stream*/) const override {
    for (std::int64_t point = 0; point < points; ++point) {
      transpose_step(typed(input), typed(output), log2_height, log2_width, point);
    }
  }

  void multiply(void* data, const void* spectrum, std::int64_t length, std::int64_t points,
                StreamHandle /*stream*/) const override {
    for (Complex<Real>* signal = typed(data); signal < typed(data) + points; signal += length) {
      for (std::int64_t bin = 0; bin < length; ++bin) signal[bin] = signal[bin] * typed(spectrum)[bin];
    }
  }

 private:
  static Complex<Real>* typed(void* data) { return static_cast<Complex<Real>*>(data); }
  static const Complex<Real>* typed(const void* data) { return static_cast<const Complex<Real>*>(data); }
};

}  // namespace

std::unique_ptr<Machine> make_host_machine(Precision precision) {
  if (precision == Precision::f32) return std::make_unique<HostMachine<float>>();
  return std::make_unique<HostMachine<double>>();
}

}  // namespace cufft_bench

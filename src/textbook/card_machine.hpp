// What the runtime API and the Driver API share: each step's grid and parameters.
#pragma once

#include <array>

#include "fftmath/bits.hpp"
#include "textbook/kernels.hpp"
#include "textbook/machine.hpp"

namespace cufft_bench {

class CardMachine : public Machine {
 public:
  using Machine::Machine;

  void bit_reversal(const void* input, void* output, int log2_length, std::int64_t points,
                    StreamHandle stream) const final {
    enqueue(TextbookKernel::bit_reversal, points, stream, input, output, log2_length, points);
  }

  void butterfly(void* data, const void* twiddles, int log2_length, int stage, std::int64_t pairs,
                 StreamHandle stream) const final {
    enqueue(TextbookKernel::butterfly, pairs, stream, data, twiddles, log2_length, stage, pairs);
  }

  void transpose(const void* input, void* output, int log2_height, int log2_width, std::int64_t points,
                 StreamHandle stream) const final {
    enqueue(TextbookKernel::transpose, points, stream, input, output, log2_height, log2_width, points);
  }

  void multiply(void* data, const void* spectrum, std::int64_t length, std::int64_t points,
                StreamHandle stream) const final {
    enqueue(TextbookKernel::multiply, ceil_div<std::int64_t>(points, multiply_points_per_thread), stream, data,
            spectrum, length, points);
  }

 private:
  virtual void launch(TextbookKernel kernel, unsigned blocks, void** parameters, StreamHandle stream) const = 0;

  template <class... Parameters>
  void enqueue(TextbookKernel kernel, std::int64_t threads, StreamHandle stream, Parameters... parameters) const {
    std::array<void*, sizeof...(Parameters)> addresses{static_cast<void*>(&parameters)...};
    launch(kernel, static_cast<unsigned>(ceil_div<std::int64_t>(threads, textbook_block)), addresses.data(), stream);
  }
};

}  // namespace cufft_bench

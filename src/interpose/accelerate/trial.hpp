// What is tried on data of our own, before onetrip is given a program's. All throw Declined, and keep no memory.
#pragma once

#include "interpose/accelerate/substitute.hpp"
#include "interpose/calls.hpp"
#include "interpose/gate.hpp"

namespace cufft_bench::interpose {

// A route that fails after its first launch has spoilt an input in place, and cuFFT could not take the call back.
// So it runs once beforehand in the context of `stream`, beside whatever that stream holds or captures.
void rehearse(const Substitute& substitute, CUstream stream);

// What a C2R does with the imaginary parts of X[0] and X[N/2], the edge bins, once the other axes are transformed.
// In a Hermitian spectrum they are 0. cuFFT leaves the rest undefined, and models feed it such spectra all the same.
enum class Edges : std::uint8_t {
  ignored,  // as in NumPy and onetrip
  packed,   // as in a complex transform of N/2 points: each is subtracted from the other edge's real part
  packed_with_input_kept,
  unknown
};

struct Verdict {
  double gain = 0;  // cuFFT's time over onetrip's
  bool agrees = false;
  bool is_steady = true;  // false where something disturbed the times
};

// Runs the program's own plan and onetrip on noise, in the stream and work area that the plan has, and waits for that.
class Trial {
 public:
  Trial(const Substitute& substitute, const ExecCall& call, WorkArea area, CUstream stream);

  // The answer is one with which the two agree.
  [[nodiscard]] Edges edges() const;
  // Compares their results, and then times them by turns.
  [[nodiscard]] Verdict verdict(bool mixes_edges, ClosedGate::Counts& gates) const;

 private:
  // Its end waits for the stream to give all back, so that the program's next allocation finds the memory free.
  struct PassingPool : Pool {
    PassingPool(std::size_t bytes, CUstream user);
    ~PassingPool() { functions.synchronize(stream); }

    const Driver& functions = driver();
    CUstream stream;
  };

  [[nodiscard]] void* filled_for(const Scratch& output) const;
  void run_cufft(void* source) const;
  [[nodiscard]] bool agrees(bool mixes_edges) const;

  const Substitute& substitute_;
  const ExecCall& call_;
  WorkArea area_;
  CUstream stream_;
  std::size_t input_bytes_;  // 0 in place
  std::size_t buffer_bytes_;
  PassingPool pool_;
  Scratch input_;
  Scratch ours_;
  Scratch theirs_;
};

}  // namespace cufft_bench::interpose

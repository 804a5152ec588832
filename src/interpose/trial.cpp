#include "interpose/trial.hpp"

namespace cufft_bench::interpose {
namespace {

// Ten or more times what rounding gives, and the wrong treatment of the edges gives about 0.7.
double tolerance(onetrip_precision precision) {
  return precision == ONETRIP_F64 ? 1e-13 : precision == ONETRIP_F32 ? 1e-5 : precision == ONETRIP_F16 ? 2e-2 : 1e-1;
}

// Its end waits for the stream to give all back, so that the program's next allocation finds the memory free.
struct PassingPool : Pool {
  explicit PassingPool(CUstream user) : stream(user) {}
  ~PassingPool() { functions.synchronize(stream); }

  const Driver& functions = driver();
  CUstream stream;
};

// In the context of another stream.
class SiblingStream {
 public:
  explicit SiblingStream(CUstream other) {
    CUcontext context = nullptr;
    if (driver_.get_stream_context(other, &context) == CUDA_SUCCESS && driver_.push_context(context) == CUDA_SUCCESS) {
      driver_.create_stream(&stream_, CU_STREAM_NON_BLOCKING);
      driver_.pop_context(&context);
    }
    require(stream_ != nullptr, "its stream has failed");
  }
  SiblingStream(const SiblingStream&) = delete;
  SiblingStream& operator=(const SiblingStream&) = delete;
  ~SiblingStream() { driver_.destroy_stream(stream_); }

  [[nodiscard]] CUstream get() const { return stream_; }

 private:
  const Driver& driver_ = driver();
  CUstream stream_ = nullptr;
};

}  // namespace

void rehearse(const Substitute& substitute, CUstream stream) {
  const SiblingStream sibling(stream);
  const PassingPool pool(sibling.get());
  const Scratch data(substitute.buffer_bytes(), pool, sibling.get());
  substitute.enqueue(data.get(), data.get(), false, {}, pool, sibling.get());
}

Edges probe_edges(const Substitute& substitute, const ExecCall& call, WorkArea area, CUstream stream) {
  const Side input = substitute.input();
  const bool in_place = substitute.in_place();
  const PassingPool pool(stream);
  const Scratch ours(substitute.buffer_bytes(), pool, stream);
  const Scratch theirs(substitute.buffer_bytes(), pool, stream);
  const Scratch spectrum(in_place ? 0 : input.bytes(), pool, stream);
  const auto filled_for = [&](const Scratch& output) {
    void* const source = in_place ? output.get() : spectrum.get();
    input.fill(source, stream);
    return source;
  };

  require(call.on_cufft(filled_for(theirs), theirs.get()) == 0, "cuFFT refused a trial of its plan");
  if (!in_place) input.fill(ours.get(), stream);
  const bool overwrites_input = in_place || input.difference(spectrum.get(), ours.get(), pool, stream) > 0;

  const auto agrees = [&](bool mixes_edges) {
    substitute.enqueue(filled_for(ours), ours.get(), mixes_edges, area, pool, stream);
    return substitute.output().difference(ours.get(), theirs.get(), pool, stream) <
           tolerance(substitute.transform().precision);
  };
  if (agrees(false)) return Edges::ignored;
  require(agrees(true), "cuFFT has its own rule for non-Hermitian spectra");
  // The program may read such an input again, also on another stream meanwhile, so its edges must not be mixed.
  require(overwrites_input, "cuFFT mixes its edge bins, and leaves the input whole");
  return Edges::packed;
}

}  // namespace cufft_bench::interpose

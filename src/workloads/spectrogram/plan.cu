#include "workloads/spectrogram/plan.hpp"

#include <cstring>

#include "cuda/for_each.cuh"
#include "cuda/memory_space.hpp"
#include "fftmath/bits.hpp"

namespace cufft_bench {
namespace {

std::vector<double> hann_values(std::int64_t length) {
  std::vector<double> values(length);
  for (std::int64_t point = 0; point < length; ++point) values[point] = hann(point, length);
  return values;
}

// Each thread takes one point from every quarter of the frames, so that it has several loads in flight.
constexpr int points_of_thread = 4;

template <class Real>
struct WindowFrames {
  const Real* signal;
  const Real* window;
  Real* frames;
  Array input;
  std::int64_t frames_apart;

  HOST_DEVICE void operator()(std::int64_t index) const {
    const std::int64_t first = index / input.width;
    const std::int64_t point = index - first * input.width;
    Real values[points_of_thread]{};
    for (int i = 0; i < points_of_thread; ++i) {
      const std::int64_t frame = first + i * frames_apart;
      if (frame < input.batch) values[i] = signal[frame * input.distance + point] * window[point];
    }
    for (int i = 0; i < points_of_thread; ++i) {
      const std::int64_t frame = first + i * frames_apart;
      if (frame < input.batch) frames[frame * input.width + point] = values[i];
    }
  }
};

template <class Real>
struct SquareMagnitudes {
  const Complex<Real>* bins;
  Real* powers;

  HOST_DEVICE void operator()(std::int64_t index) const { powers[index] = squared_modulus(bins[index]); }
};

struct SetPointer {
  void** slot;
  void* pointer;

  HOST_DEVICE void operator()(std::int64_t /*only*/) const { *slot = pointer; }
};

class Pipeline final : public Plan {
 public:
  Pipeline(const Backend& backend, const Problem& problem)
      : device_(backend.device),
        input_(problem.input()),
        inner_(frames_transform(problem)),
        window_(hann_window(problem, device_)),
        frames_(memory_of(device_).allocate(inner_.input().bytes())),
        bins_(memory_of(device_).allocate(inner_.output().bytes())),
        transform_(backend.plan(inner_)) {}

  void execute(const void* input, void* output, StreamHandle stream) override {
    with_real_type(inner_.precision, [&]<class Real>(Real) {
      const std::int64_t apart = ceil_div<std::int64_t>(input_.batch, points_of_thread);
      for_each_index(device_, apart * input_.width, stream,
                     WindowFrames<Real>{static_cast<const Real*>(input), static_cast<const Real*>(window_.get()),
                                        static_cast<Real*>(frames_.get()), input_, apart});
      transform_->execute(frames_.get(), bins_.get(), stream);
      for_each_index(
          device_, inner_.output().elements(), stream,
          SquareMagnitudes<Real>{static_cast<const Complex<Real>*>(bins_.get()), static_cast<Real*>(output)});
    });
  }

  // The bins of an earlier execution would hide a transform that no longer does its work.
  void stage(const void* /*input*/, const void* /*output*/) override {
    if (device_ == DeviceKind::cpu) {
      std::memset(bins_.get(), 0xFF, inner_.output().bytes());
    } else {
      CUDA_CHECK(cudaDeviceSynchronize());
      CUDA_CHECK(cudaMemset(bins_.get(), 0xFF, inner_.output().bytes()));
      CUDA_CHECK(cudaDeviceSynchronize());
    }
  }

  [[nodiscard]] std::size_t workspace_bytes() const override {
    return transform_->workspace_bytes() + inner_.input().bytes() + inner_.output().bytes();
  }
  [[nodiscard]] std::string route() const override { return transform_->route(); }

 private:
  DeviceKind device_;
  Array input_;
  Problem inner_;
  Memory window_;
  Memory frames_;
  Memory bins_;
  std::unique_ptr<Plan> transform_;
};

}  // namespace

Memory hann_window(const Problem& problem, DeviceKind device) {
  return upload_reals(hann_values(problem.length()), problem.precision, device);
}

Fusion spectrogram_fusion(const Problem& problem) {
  Fusion fusion(frames_transform(problem));
  const int sample = fusion.load_input(fusion.array_of(problem.input()));
  const int windowed = fusion.apply(ONETRIP_MULTIPLY, sample, fusion.load_table(hann_values(problem.length()), 0));
  const int bin = fusion.apply(ONETRIP_TRANSFORM, windowed);
  fusion.store_output(fusion.apply(ONETRIP_SQUARED_MAGNITUDE, bin), fusion.array_of(problem.output()));
  return fusion;
}

std::unique_ptr<Plan> plan_spectrogram(const Backend& backend, const Problem& problem) {
  if (backend.spectrogram) return backend.spectrogram(problem);
  if (backend.fuse) return backend.fuse(spectrogram_fusion(problem));
  return std::make_unique<Pipeline>(backend, problem);
}

void set_pointer(void** slot, void* pointer, StreamHandle stream) {
  for_each_index(DeviceKind::cuda, 1, stream, SetPointer{slot, pointer});
}

}  // namespace cufft_bench

// The back ends of Shift2D: four ways of reading a 2-D array of floats.
#include <fmt/format.h>

#include "core/backend.hpp"
#include "core/errors.hpp"
#include "cuda/check.hpp"
#include "cuda/owners.hpp"
#include "workloads/shift/kernels.hpp"

namespace cufft_bench {
namespace {

constexpr std::int64_t max_axis = 1 << 15;
constexpr std::int64_t max_serial_points = 1 << 18;
constexpr std::int64_t max_textures = 1 << 16;

Images dense_images(const Problem& problem) {
  if (problem.precision != Precision::f32) throw Unsupported("Shift2D reads floats: it has only f32");
  if (std::max(problem.shape.height(), problem.shape.width()) > max_axis) {
    throw Unsupported(fmt::format("an axis has at most {} points", max_axis));
  }
  const auto width = static_cast<int>(problem.shape.width());
  return {static_cast<int>(problem.shape.height()), width, problem.batch, width};
}

class LinearPlan final : public Plan {
 public:
  explicit LinearPlan(const Problem& problem) : images_(dense_images(problem)) {}

  void execute(const void* input, void* output, StreamHandle stream) override {
    enqueue_shift_from_memory(input, output, images_, stream);
  }

 private:
  Images images_;
};

template <DeviceKind Device>
class SerialPlan final : public Plan {
 public:
  explicit SerialPlan(const Problem& problem) : images_(dense_images(problem)) {
    if (Device == DeviceKind::cuda && problem.points() > max_serial_points) {
      throw Unsupported(fmt::format("one GPU thread gets at most {} points", max_serial_points));
    }
  }

  void execute(const void* input, void* output, StreamHandle stream) override {
    if (Device == DeviceKind::cpu) return shift_on_host(input, output, images_);
    enqueue_serial_shift(input, output, images_, stream);
  }

 private:
  Images images_;
};

class PitchedPlan : public Plan {
 public:
  explicit PitchedPlan(const Problem& problem)
      : images_(dense_images(problem)),
        row_bytes_(images_.width * sizeof(float)),
        rows_(images_.batch * images_.height) {
    input_ = cuda::allocate_pitched(row_bytes_, rows_, pitch_bytes_);
    output_ = cuda::allocate_pitched(row_bytes_, rows_, pitch_bytes_);
    images_.pitch = pitch_bytes_ / sizeof(float);
  }

  void stage(const void* input, const void* output) override {
    CUDA_CHECK(cudaMemcpy2D(input_.get(), pitch_bytes_, input, row_bytes_, row_bytes_, rows_, cudaMemcpyDefault));
    CUDA_CHECK(cudaMemcpy2D(output_.get(), pitch_bytes_, output, row_bytes_, row_bytes_, rows_, cudaMemcpyDefault));
  }

  void execute(const void* /*input*/, void* /*output*/, StreamHandle stream) override {
    enqueue_shift_from_memory(input_.get(), output_.get(), images_, stream);
  }

  void unstage(void* output) override {
    CUDA_CHECK(cudaMemcpy2D(output, row_bytes_, output_.get(), pitch_bytes_, row_bytes_, rows_, cudaMemcpyDefault));
  }

  [[nodiscard]] std::size_t workspace_bytes() const override { return 2 * rows_ * pitch_bytes_; }

 protected:
  Images images_;
  std::size_t row_bytes_;
  std::size_t rows_;
  std::size_t pitch_bytes_ = 0;
  Memory input_ = no_memory();
  Memory output_ = no_memory();
};

struct Textures : std::vector<cudaTextureObject_t> {
  ~Textures() {
    for (const cudaTextureObject_t texture : *this) cudaDestroyTextureObject(texture);
  }
};

class TexturePlan final : public PitchedPlan {
 public:
  explicit TexturePlan(const Problem& problem) : PitchedPlan(problem) {
    if (problem.batch > max_textures) throw Unsupported(fmt::format("a batch has at most {} textures", max_textures));
    cudaTextureDesc sampling{};
    sampling.addressMode[0] = sampling.addressMode[1] = cudaAddressModeWrap;
    sampling.filterMode = cudaFilterModePoint;
    sampling.normalizedCoords = 1;
    cudaResourceDesc resource{};
    resource.resType = cudaResourceTypePitch2D;
    for (std::int64_t image = 0; image < problem.batch; ++image) {
      resource.res.pitch2D = {static_cast<float*>(input_.get()) + images_.at(image, 0, 0),
                              {32, 0, 0, 0, cudaChannelFormatKindFloat},
                              static_cast<std::size_t>(images_.width),
                              static_cast<std::size_t>(images_.height),
                              pitch_bytes_};
      CUDA_CHECK(cudaCreateTextureObject(&textures_.emplace_back(), &resource, &sampling, nullptr));
    }
    const std::size_t bytes = textures_.size() * sizeof(cudaTextureObject_t);
    table_ = cuda::allocate(bytes);
    CUDA_CHECK(cudaMemcpy(table_.get(), textures_.data(), bytes, cudaMemcpyHostToDevice));
  }

  void execute(const void* /*input*/, void* /*output*/, StreamHandle stream) override {
    enqueue_shift_from_textures(table_.get(), output_.get(), images_, stream);
  }

 private:
  Textures textures_;
  Memory table_ = no_memory();
};

template <class ShiftPlan>
Backend shift_backend(std::string_view name, DeviceKind device = DeviceKind::cuda) {
  return {.name = name,
          .device = device,
          .plan = [](const Problem& problem) { return std::make_unique<ShiftPlan>(problem); },
          .families = {"Shift2D"}};
}

}  // namespace

std::vector<Backend> shift_backends() {
  return {shift_backend<LinearPlan>("linear"), shift_backend<PitchedPlan>("pitched"),
          shift_backend<TexturePlan>("texture"), shift_backend<SerialPlan<DeviceKind::cuda>>("serial"),
          shift_backend<SerialPlan<DeviceKind::cpu>>("serial", DeviceKind::cpu)};
}

}  // namespace cufft_bench

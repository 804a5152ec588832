#include "workloads/filter/plan.hpp"

#include "cuda/for_each.cuh"
#include "fftmath/complex.hpp"
#include "workloads/fusion.hpp"
#include "workloads/round_trip.hpp"

namespace cufft_bench {
namespace {

template <class Real>
struct ApplyMask {
  Complex<Real>* spectrum;
  Shape shape;
  Mask mask;
  Real scale;

  HOST_DEVICE void operator()(std::int64_t index) const {
    const bool kept = mask.keeps(shape, shape.position(index));
    spectrum[index] = kept ? scale * spectrum[index] : Complex<Real>{};
  }
};

class ImageFilter final : public RoundTrip {
 public:
  ImageFilter(const Backend& backend, const Problem& problem, Mask mask)
      : RoundTrip(backend.plan, problem), device_(backend.device), problem_(problem), mask_(mask) {}

 private:
  void change_spectrum(void* spectrum, StreamHandle stream) override {
    with_real_type(problem_.precision, [&]<class Real>(Real) {
      const auto scale = static_cast<Real>(1.0 / problem_.length());
      for_each_index(device_, problem_.points(), stream,
                     ApplyMask<Real>{static_cast<Complex<Real>*>(spectrum), problem_.shape, mask_, scale});
    });
  }

  DeviceKind device_;
  Problem problem_;
  Mask mask_;
};

}  // namespace

std::unique_ptr<Plan> plan_image_filter(const Backend& backend, const Problem& problem, Mask mask) {
  if (backend.fuse) return backend.fuse(filter_fusion(problem, mask));
  return std::make_unique<ImageFilter>(backend, problem, mask);
}

}  // namespace cufft_bench

#include "kernels/tangle.hpp"

#include "cuda/launch.cuh"
#include "fftmath/real.hpp"
#include "fftmath/roots.hpp"

namespace cufft_bench {
namespace {

// A thread takes bins k and M - k of one signal, for k up to M / 2.
template <class Real>
__global__ void tangle_kernel(const Complex<Real>* from, Complex<Real>* to, bool to_real_spectrum, int half_length,
                              std::int64_t batch) {
  const std::int64_t signal = cuda::thread_index() / (half_length / 2 + 1);
  const int k = cuda::thread_index() % (half_length / 2 + 1);
  if (signal >= batch) return;
  from += signal * (half_length + (to_real_spectrum ? 0 : 1));
  to += signal * (half_length + (to_real_spectrum ? 1 : 0));
  const Complex<Real> own = from[k];
  const Complex<Real> mirror = from[to_real_spectrum && k == 0 ? 0 : half_length - k];
  const Complex<Real> w = root<4>(k * (Real{0.5} / half_length));
  const Complex<Real> mirror_w{-w.re, w.im};
  if (to_real_spectrum) {
    to[k] = untangle(own, mirror, w);
    to[half_length - k] = untangle(mirror, own, mirror_w);
  } else {
    to[k] = conjugate(tangle_conjugate(own, mirror, w));
    if (k > 0) to[half_length - k] = conjugate(tangle_conjugate(mirror, own, mirror_w));
  }
}

}  // namespace

void enqueue_tangle_step(const Problem& problem, const void* from, void* to, StreamHandle stream) {
  const auto half_length = static_cast<int>(problem.length() / 2);
  with_real_type(problem.precision, [&]<class Real>(Real) {
    cuda::launch_threads(problem.batch * (half_length / 2 + 1), stream, tangle_kernel<Real>,
                         static_cast<const Complex<Real>*>(from), static_cast<Complex<Real>*>(to),
                         problem.kind == Kind::r2c, half_length, problem.batch);
  });
}

}  // namespace cufft_bench

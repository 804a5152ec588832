// The stencil is diagonal in the basis of sines, and a sine transform is the FFT of the data extended to be odd.
#include "workloads/poisson/plan.hpp"

#include "core/errors.hpp"
#include "cuda/for_each.cuh"
#include "cuda/memory_space.hpp"
#include "fftmath/complex.hpp"
#include "workloads/fusion.hpp"

namespace cufft_bench {
namespace {

// The grid with its mirror images is twice as high and wide, and its rows are padded for a transform in place.
struct Grids {
  Shape grid;
  Shape extended;
  std::int64_t pitch;

  [[nodiscard]] HOST_DEVICE bool on_border(std::int64_t y, std::int64_t x) const {
    return y == 0 || x == 0 || y == grid.height() - 1 || x == grid.width() - 1;
  }
};

template <class Real>
struct Extend {
  const Real* f;
  Real* extension;
  Grids grids;

  HOST_DEVICE void operator()(std::int64_t index) const {
    const Position at = grids.extended.position(index);
    const bool flip_y = at[1] >= grids.grid.height();
    const bool flip_x = at[2] >= grids.grid.width();
    const std::int64_t y = flip_y ? grids.extended.height() - at[1] : at[1];
    const std::int64_t x = flip_x ? grids.extended.width() - at[2] : at[2];
    const Real value = grids.on_border(y, x) ? 0 : f[grids.grid.index({at[0], y, x})];
    extension[grids.extended.row(at) * grids.pitch + at[2]] = flip_y == flip_x ? value : -value;
  }
};

template <class Real>
struct Divide {
  Complex<Real>* spectrum;
  Shape bins;
  const Real* eigenvalues;  // of each row, then of each column, times the round trip's gain

  HOST_DEVICE void operator()(std::int64_t index) const {
    const Position at = bins.position(index);
    // An odd extension has only rounding errors in these bins.
    const Real scale = at[1] == 0 || at[2] == 0 ? 0 : 1 / (eigenvalues[at[1]] + eigenvalues[bins.height() + at[2]]);
    spectrum[index] = {scale * spectrum[index].re, 0};
  }
};

template <class Real>
struct Extract {
  const Real* extension;
  Real* u;
  Grids grids;

  HOST_DEVICE void operator()(std::int64_t index) const {
    const Position at = grids.grid.position(index);
    u[index] = grids.on_border(at[1], at[2]) ? 0 : extension[grids.extended.row(at) * grids.pitch + at[2]];
  }
};

template <class Real>
class PoissonPlan final : public Plan {
 public:
  PoissonPlan(const Backend& backend, const Problem& problem) : device_(backend.device), batch_(problem.batch) {
    const Problem transform = poisson_transforms(problem).front();
    const Shape& extended = transform.shape;
    grids_ = {problem.shape, extended, transform.input().pitch};
    bins_ = {extended.height(), transform.output().width};
    extension_bytes_ = transform.output().bytes();
    forward_ = backend.plan(transform);
    inverse_ = backend.plan(poisson_transforms(problem).back());

    std::vector<Real> eigenvalues;
    for (const int axis : {1, 2}) {
      const std::int64_t intervals = extended.axes[axis] / 2;
      for (std::int64_t bin = 0; bin < bins_.axes[axis]; ++bin) {
        const double eigenvalue = stencil_eigenvalue(std::min(bin, 2 * intervals - bin), intervals);
        eigenvalues.push_back(static_cast<Real>(eigenvalue * extended.points()));
      }
    }
    const MemorySpace memory = memory_of(device_);
    eigenvalues_ = memory.upload(eigenvalues.data(), eigenvalues.size() * sizeof(Real));
    extension_ = memory.allocate(extension_bytes_);
  }

  void execute(const void* input, void* output, StreamHandle stream) override {
    void* work = extension_.get();
    for_each_index(device_, batch_ * grids_.extended.points(), stream,
                   Extend<Real>{static_cast<const Real*>(input), static_cast<Real*>(work), grids_});
    forward_->execute(work, work, stream);
    for_each_index(
        device_, batch_ * bins_.points(), stream,
        Divide<Real>{static_cast<Complex<Real>*>(work), bins_, static_cast<const Real*>(eigenvalues_.get())});
    inverse_->execute(work, work, stream);
    for_each_index(device_, batch_ * grids_.grid.points(), stream,
                   Extract<Real>{static_cast<const Real*>(work), static_cast<Real*>(output), grids_});
  }

  [[nodiscard]] std::size_t workspace_bytes() const override {
    return extension_bytes_ + forward_->workspace_bytes() + inverse_->workspace_bytes();
  }
  [[nodiscard]] std::string route() const override { return joined_routes({forward_.get(), inverse_.get()}); }

 private:
  DeviceKind device_;
  std::int64_t batch_;
  Grids grids_{};
  Shape bins_;
  std::size_t extension_bytes_ = 0;
  std::unique_ptr<Plan> forward_;
  std::unique_ptr<Plan> inverse_;
  Memory eigenvalues_ = no_memory();
  Memory extension_ = no_memory();
};

template <class Real>
struct ClearBorder {
  Real* u;
  Shape grid;

  // An index is a column or a row of one grid, and clears both its ends.
  HOST_DEVICE void operator()(std::int64_t index) const {
    const std::int64_t signal = index / (grid.width() + grid.height());
    const std::int64_t x = index % (grid.width() + grid.height());
    const std::int64_t y = x - grid.width();
    u[grid.index(y < 0 ? Position{signal, 0, x} : Position{signal, y, 0})] = 0;
    u[grid.index(y < 0 ? Position{signal, grid.height() - 1, x} : Position{signal, y, grid.width() - 1})] = 0;
  }
};

class FusedPoisson final : public Plan {
 public:
  FusedPoisson(const Backend& backend, const Problem& problem)
      : device_(backend.device), problem_(problem), inside_(backend.fuse(poisson_fusions(problem).front())) {}

  void execute(const void* input, void* output, StreamHandle stream) override {
    with_real_type(problem_.precision, [&]<class Real>(Real) {
      for_each_index(device_, problem_.batch * (problem_.shape.width() + problem_.shape.height()), stream,
                     ClearBorder<Real>{static_cast<Real*>(output), problem_.shape});
    });
    inside_->execute(input, output, stream);
  }

  [[nodiscard]] std::size_t workspace_bytes() const override { return inside_->workspace_bytes(); }
  [[nodiscard]] std::string route() const override { return inside_->route(); }

 private:
  DeviceKind device_;
  Problem problem_;
  std::unique_ptr<Plan> inside_;
};

}  // namespace

std::vector<Problem> poisson_transforms(const Problem& problem) {
  if (problem.shape.height() < 3 || problem.shape.width() < 3) return {};
  const Shape extended(2 * (problem.shape.height() - 1), 2 * (problem.shape.width() - 1));
  return {{extended, problem.batch, problem.precision, Direction::forward, Placement::in_place, Kind::r2c},
          {extended, problem.batch, problem.precision, Direction::inverse, Placement::in_place, Kind::c2r}};
}

std::unique_ptr<Plan> plan_poisson(const Backend& backend, const Problem& problem) {
  if (poisson_transforms(problem).empty()) throw Unsupported("a grid needs 3x3 points to have an inside");
  if (backend.fuse) return std::make_unique<FusedPoisson>(backend, problem);
  if (problem.precision == Precision::f32) return std::make_unique<PoissonPlan<float>>(backend, problem);
  return std::make_unique<PoissonPlan<double>>(backend, problem);
}

}  // namespace cufft_bench

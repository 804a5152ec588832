#include "planner/real_plan.hpp"

#include "core/errors.hpp"
#include "cuda/check.hpp"
#include "cuda/owners.hpp"
#include "kernels/tangle.hpp"

namespace cufft_bench {
namespace {

// A row must fit the largest pitch of a 2-D copy.
constexpr std::int64_t max_length = 1 << 27;

class HalfLengthPlan final : public Plan {
 public:
  HalfLengthPlan(const Problem& problem, Features features)
      : problem_(problem),
        half_{problem.length() / 2, problem.batch, problem.precision, problem.direction, problem.placement} {
    // The transform of one point is that point.
    if (half_.length() == 1) half_.placement = Placement::in_place;
    if (half_.length() > 1) transform_ = plan_best_route(half_, features);
    dense_ = cuda::allocate(half_.input_bytes());
  }

  // Routes take dense rows, so padded ones are copied to or from the scratch memory, and transformed there.
  void execute(const void* input, void* output, StreamHandle stream) override {
    const bool copies = half_.in_place();
    const Array reals = problem_.kind == Kind::r2c ? problem_.input() : problem_.output();
    const std::size_t row = reals.width * reals.element_bytes();
    const std::size_t pitch = reals.pitch * reals.element_bytes();
    void* dense = dense_.get();
    if (problem_.kind == Kind::r2c) {
      if (copies)
        CUDA_CHECK(cudaMemcpy2DAsync(dense, row, input, pitch, row, reals.batch, cudaMemcpyDeviceToDevice, stream));
      if (transform_) transform_->execute(copies ? dense : input, dense, stream);
      enqueue_tangle_step(problem_, dense, output, stream);
    } else {
      enqueue_tangle_step(problem_, input, dense, stream);
      if (transform_) transform_->execute(dense, copies ? dense : output, stream);
      if (copies)
        CUDA_CHECK(cudaMemcpy2DAsync(output, pitch, dense, row, row, reals.batch, cudaMemcpyDeviceToDevice, stream));
    }
  }

  [[nodiscard]] std::size_t workspace_bytes() const override {
    return half_.input_bytes() + (transform_ ? transform_->workspace_bytes() : 0);
  }

 private:
  Problem problem_;
  Problem half_;
  std::unique_ptr<Plan> transform_;
  Memory dense_ = no_memory();
};

}  // namespace

std::unique_ptr<Plan> plan_real(const Problem& problem, Features features) {
  require_powers_of_two(problem.shape);
  if (problem.length() > max_length) throw Unsupported("too long: the limit for real data is 2^27");
  if (routes_for(problem, current_card_limits(features)).empty())
    return std::make_unique<HalfLengthPlan>(problem, features);
  return plan_best_route(problem, features);
}

}  // namespace cufft_bench

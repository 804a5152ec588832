#include "textbook/textbook_plan.hpp"

#include "fftmath/textbook.hpp"

namespace cufft_bench {
namespace {

class TextbookPlan final : public Plan {
 public:
  TextbookPlan(const Problem& problem, std::unique_ptr<Machine> machine)
      : problem_(problem), machine_(std::move(machine)) {
    row_twiddles_ = twiddle_table(problem.shape.width());
    if (problem.shape.rank == 1) return;
    column_twiddles_ = twiddle_table(problem.shape.height());
    transposed_ = machine_->memory().allocate(problem.input_bytes());
    workspace_bytes_ += problem.input_bytes();
  }

  void execute(const void* input, void* output, StreamHandle stream) override {
    const int log2_width = log2_of(problem_.shape.width());
    const int log2_height = log2_of(problem_.shape.height());
    transform_rows(input, output, row_twiddles_, log2_width, stream);
    if (problem_.shape.rank == 1) return;
    machine_->transpose(output, transposed_.get(), log2_height, log2_width, problem_.points(), stream);
    transform_rows(transposed_.get(), transposed_.get(), column_twiddles_, log2_height, stream);
    machine_->transpose(transposed_.get(), output, log2_width, log2_height, problem_.points(), stream);
  }

  [[nodiscard]] std::size_t workspace_bytes() const override { return workspace_bytes_; }
  [[nodiscard]] std::optional<double> module_seconds() const override { return machine_->module_seconds(); }

 private:
  // A bit reversal, then one launch of butterflies for each stage.
  void transform_rows(const void* input, void* output, const Memory& twiddles, int stages, StreamHandle stream) const {
    machine_->bit_reversal(input, output, stages, problem_.points(), stream);
    for (int stage = 0; stage < stages; ++stage) {
      machine_->butterfly(output, twiddles.get(), stages, stage, problem_.points() / 2, stream);
    }
  }

  Memory twiddle_table(std::int64_t length) {
    const std::size_t bytes = length / 2 * bytes_per_point(problem_.precision);
    const Memory table = allocate_host(bytes);
    with_real_type(problem_.precision, [&]<class Real>(Real) {
      fill_twiddle_table(static_cast<Complex<Real>*>(table.get()), length, problem_.inverse());
    });
    workspace_bytes_ += bytes;
    return machine_->memory().upload(table.get(), bytes);
  }

  Problem problem_;
  std::unique_ptr<Machine> machine_;
  std::size_t workspace_bytes_ = 0;
  Memory row_twiddles_ = no_memory();
  Memory column_twiddles_ = no_memory();
  Memory transposed_ = no_memory();
};

}  // namespace

std::unique_ptr<Plan> plan_textbook(const Problem& problem, std::unique_ptr<Machine> machine) {
  require_powers_of_two(problem.shape);
  return std::make_unique<TextbookPlan>(problem, std::move(machine));
}

}  // namespace cufft_bench

// Lets a trial run the program's plan while the plan's stream is captured.
#pragma once

#include "interpose/accelerate/scratch.hpp"
#include "interpose/tracker.hpp"

namespace cufft_bench::interpose {

// While it lives, the plan runs in a stream and a work area of our own. The program's area may be in use by another
// graph, or may not exist until this one runs. Throws Declined.
class Detour {
 public:
  explicit Detour(const Execution& execution)
      : call_(execution.call),
        plan_(execution.plan),
        stream_(plan_.stream),
        work_(bytes_to_borrow(execution), pool_, stream_.get()) {
    const bool diverted = point_at(stream_.get(), work_.get());
    if (!diverted) point_at(plan_.stream, plan_.work_area);
    require(diverted, "cuFFT refused a trial of its plan");
  }
  Detour(const Detour&) = delete;
  Detour& operator=(const Detour&) = delete;
  ~Detour() { point_at(plan_.stream, plan_.work_area); }

  [[nodiscard]] CUstream stream() const { return stream_.get(); }
  [[nodiscard]] void* work_area() const { return work_.get(); }

 private:
  // A work area that cuFFT has allocated cannot be put back, so the trial uses that very one.
  static std::size_t bytes_to_borrow(const Execution& execution) {
    const PlanSettings& plan = execution.plan;
    const bool is_programs = plan.work_area != nullptr;
    postpone_unless(is_programs ? plan.work_bytes > 0 : !plan.allocates_work_area || execution.plan_is_idle,
                    "it was captured with no verdict, and its work area was not free for a trial");
    if (is_programs) require_room(plan.work_bytes);
    return is_programs ? plan.work_bytes : 0;
  }

  bool point_at(CUstream stream, void* work_area) {
    return call_.set(Setting::stream, stream) == 0 &&
           (work_area == nullptr || call_.set(Setting::work_area, work_area) == 0);
  }

  const ExecCall& call_;
  const PlanSettings& plan_;
  Pool pool_;
  SiblingStream stream_;
  Scratch work_;
};

}  // namespace cufft_bench::interpose

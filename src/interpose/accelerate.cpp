// The module of `fftlab accelerate`: onetrip runs the chosen cases, and cuFFT whatever is in doubt.
#include <cufft.h>

#include <cstdlib>
#include <fstream>
#include <vector>

#include "backends/tuned_description.hpp"
#include "interpose/difference.hpp"
#include "interpose/tracker.hpp"

namespace cufft_bench::interpose {
namespace {

// Why a call of a chosen case goes to cuFFT after all.
struct Declined : std::runtime_error {
  using std::runtime_error::runtime_error;
};

void require(bool condition, const char* otherwise) {
  if (!condition) throw Declined(otherwise);
}

// The file that FFTLAB_CHOICE names: the card's model, then lines of a case and onetrip's flags for it.
struct Choice {
  Choice() {
    const char* path = std::getenv("FFTLAB_CHOICE");
    std::ifstream file(path != nullptr ? path : "");
    if (!std::getline(file, card)) throw std::runtime_error("FFTLAB_CHOICE names no list of cases");
    for (std::string name; file >> name;) file >> flags[name];
  }

  std::string card;
  std::map<std::string, unsigned> flags;
};

// Memory in the order of a stream: a program may run one plan on two streams at once.
class Scratch {
 public:
  Scratch(std::size_t bytes, CUmemoryPool pool, CUstream stream) : stream_(stream) {
    if (bytes == 0) return;
    require(pool != nullptr && driver_.allocate(&address_, bytes, pool, stream) == CUDA_SUCCESS,
            "no memory for onetrip's workspace");
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    if (address_ != 0) driver_.free(address_, stream_);
  }

  [[nodiscard]] void* get() const { return std::bit_cast<void*>(address_); }

 private:
  const Driver& driver_ = driver();
  CUdeviceptr address_ = 0;
  CUstream stream_;
};

// A case on onetrip. It is never destroyed, since a graph may outlive the plan of cuFFT that it was captured from.
struct Substitute {
  onetrip_plan* plan = nullptr;
  CUmemoryPool pool = nullptr;
  const char* obstacle = nullptr;
};

CUmemoryPool make_pool(CUdevice device) {
  CUmemPoolProps properties{};
  properties.allocType = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  properties.location.id = device;
  CUmemoryPool pool = nullptr;
  if (driver().create_pool(&pool, &properties) != CUDA_SUCCESS) return nullptr;
  // Or every synchronisation would hand the memory back, and the next call would map it again.
  cuuint64_t kept_bytes = std::numeric_limits<cuuint64_t>::max();
  driver().set_pool_attribute(pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &kept_bytes);
  return pool;
}

// Throws Declined if it has enqueued nothing.
bool enqueue(const Substitute& substitute, const Execution& execution, const Problem& problem, const void* input,
             void* output) {
  const PlanSettings& plan = execution.plan;
  const std::size_t bytes = onetrip_workspace_bytes(substitute.plan);
  const bool borrows = bytes == 0 || (plan.work_area != nullptr && plan.work_bytes >= bytes);
  // A graph that allocates cannot be cloned or nested, and the program may do either.
  require(borrows || !execution.captured, "captured, and the work area is too small");
  const Scratch own(borrows ? 0 : bytes, substitute.pool, plan.stream);
  const onetrip_status status =
      onetrip_execute(substitute.plan, input, output, problem.inverse() ? ONETRIP_INVERSE : ONETRIP_FORWARD, 1,
                      borrows ? plan.work_area : own.get(), bytes, plan.stream);
  require(status != ONETRIP_INVALID_ARGUMENT, "its buffers overlap or are misaligned");
  return status == ONETRIP_SUCCESS;
}

bool copy(void* to, const void* from, std::size_t bytes, CUstream stream) {
  return driver().copy(std::bit_cast<CUdeviceptr>(to), std::bit_cast<CUdeviceptr>(from), bytes, stream) == CUDA_SUCCESS;
}

// onetrip works on the side, and first, since cuFFT may destroy the input. The program gets cuFFT's result.
int run_both(const Substitute& substitute, const Execution& execution, const Problem& problem) {
  const ExecCall& call = execution.call;
  const CUstream stream = execution.plan.stream;
  const Array output = problem.output();
  const std::size_t input_bytes = touched_bytes(problem.input());
  const std::size_t bytes = touched_bytes(output);
  std::vector<std::byte> ours(bytes);
  std::vector<std::byte> theirs(bytes);
  const Scratch aside(std::max(bytes, problem.in_place() ? input_bytes : 0), substitute.pool, stream);
  require(!problem.in_place() || copy(aside.get(), call.input, input_bytes, stream), "its input cannot be copied");
  const bool ran = enqueue(substitute, execution, problem, problem.in_place() ? aside.get() : call.input, aside.get());
  const int status = call.on_cufft();
  if (status != CUFFT_SUCCESS) return status;

  const bool fetched = ran && copy(ours.data(), aside.get(), bytes, stream) &&
                       copy(theirs.data(), call.output, bytes, stream) && driver().synchronize(stream) == CUDA_SUCCESS;
  const double error =
      fetched ? relative_difference(output, ours.data(), theirs.data()) : std::numeric_limits<double>::infinity();
  LedgerEntry& entry = *execution.what.entry;
  for (double worst = entry.worst_error; error > worst && !entry.worst_error.compare_exchange_weak(worst, error);) {
  }
  ++entry.checked_calls;
  return status;
}

class Accelerator final : public Tracker {
  int run(const Execution& execution) override {
    const Decoded& decoded = execution.what.decoded;
    const auto chosen = choice_.flags.find(decoded.name);
    if (!decoded.problem || chosen == choice_.flags.end()) return execution.call.on_cufft();
    try {
      return take_over(execution, *decoded.problem, chosen->second);
    } catch (const Declined& reason) {
      note_declined(execution.what, reason.what());
      return execution.call.on_cufft();
    }
  }

  int take_over(const Execution& execution, const Problem& problem, unsigned flags) {
    const PlanSettings& plan = execution.plan;
    require(is_regular(execution.call, problem), "its type, direction or alignment is irregular");
    require(plan.allocates_work_area || plan.work_area != nullptr || plan.work_bytes == 0, "it has no work area");
    require(!plan.has_work_area_policy, "it has a work area policy");
    require(execution.context != 0, "its context is not current");
    const RelaxedCapture relaxed;
    const Substitute& substitute = substitute_for(execution, problem, flags);
    require(substitute.obstacle == nullptr, substitute.obstacle);

    LedgerEntry& entry = *execution.what.entry;
    if (checks_) {
      require(!execution.captured, "a captured call cannot be checked");
      const std::uint64_t number = entry.calls - entry.captured_calls + 1;
      // Not every call, since each check waits for the card and copies two outputs to the host.
      return std::has_single_bit(number) ? run_both(substitute, execution, problem) : execution.call.on_cufft();
    }
    if (!enqueue(substitute, execution, problem, execution.call.input, execution.call.output)) return CUFFT_EXEC_FAILED;
    ++entry.taken_calls;
    return CUFFT_SUCCESS;
  }

  const Substitute& substitute_for(const Execution& execution, const Problem& problem, unsigned flags) {
    const std::scoped_lock lock(mutex_);
    const auto [place, is_new] = substitutes_.try_emplace({execution.context, &execution.what});
    Substitute& substitute = place->second;
    if (!is_new) return substitute;

    CUdevice device = 0;
    std::array<char, 256> card{};
    const onetrip_transform description = description_of(problem, flags);
    if (driver().get_device(&device) != CUDA_SUCCESS ||
        driver().get_device_name(card.data(), card.size(), device) != CUDA_SUCCESS || choice_.card != card.data()) {
      substitute.obstacle = "it runs on another model of card";
    } else if (onetrip_plan_transform(&description, &substitute.plan) != ONETRIP_SUCCESS) {
      substitute.obstacle = "onetrip could not plan it";
      std::fprintf(stderr, "fftlab: %s stays on cuFFT: %s\n", execution.what.decoded.name.c_str(),
                   onetrip_last_error());
    } else {
      CUmemoryPool& pool = pools_[execution.context];
      if (pool == nullptr) pool = make_pool(device);
      substitute.pool = pool;
    }
    return substitute;
  }

  const Choice choice_;
  const bool checks_ = std::getenv("FFTLAB_CHECK") != nullptr;
  std::mutex mutex_;
  std::map<std::pair<std::uint64_t, const Case*>, Substitute> substitutes_;
  std::map<std::uint64_t, CUmemoryPool> pools_;
};

}  // namespace
}  // namespace cufft_bench::interpose

cufft_bench::interpose::Listener* fftlab_listener() {
  return cufft_bench::interpose::start_tracker<cufft_bench::interpose::Accelerator>();
}

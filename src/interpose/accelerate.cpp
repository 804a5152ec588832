// The module of `fftlab accelerate`: onetrip runs the chosen cases, and cuFFT whatever is in doubt.
#include <cufft.h>

#include <cstdlib>
#include <fstream>
#include <tuple>

#include "interpose/tracker.hpp"
#include "interpose/trial.hpp"

namespace cufft_bench::interpose {
namespace {

// The file that FFTLAB_CHOICE names: the card's model, then lines of a case and its Chosen.
struct Choice {
  struct Chosen {
    unsigned flags;  // onetrip's
    double saved_seconds;
  };

  Choice() {
    const char* path = std::getenv("FFTLAB_CHOICE");
    std::ifstream file(path != nullptr ? path : "");
    file.imbue(std::locale::classic());
    if (!std::getline(file, card)) throw std::runtime_error("FFTLAB_CHOICE names no list of cases");
    for (std::string name; file >> name;) file >> cases[name].flags >> cases[name].saved_seconds;
  }

  std::string card;
  std::map<std::string, Chosen> cases;
};

WorkArea work_area_of(const Execution& execution) { return {execution.plan.work_area, execution.plan.work_bytes}; }

// A result's times leave this out. It is a launch, and a few sectors of memory for each row, as on an H200.
double seconds_to_mix(const Side& spectrum) { return 2e-6 + 1e-10 * static_cast<double>(spectrum.rows()); }

// What must be known before onetrip gets a C2R or a call in place.
struct Trial {
  Trial(const Substitute& substitute, const Execution& execution) {
    if (substitute.transform().kind != ONETRIP_C2R) {
      rehearse(substitute, execution.plan.stream);
      return;
    }
    mixes_edges =
        probe_edges(substitute, execution.call, work_area_of(execution), execution.plan.stream) == Edges::packed;
  }

  bool mixes_edges = false;
};

// onetrip works on the side, and first, since cuFFT may destroy the input. The program gets cuFFT's result.
int run_both(const Substitute& substitute, bool mixes_edges, const Execution& execution, const Pool& pool) {
  const ExecCall& call = execution.call;
  const CUstream stream = execution.plan.stream;
  const Scratch ours(substitute.in_place() ? substitute.buffer_bytes() : substitute.output().bytes(), pool, stream);
  const Scratch spectrum(mixes_edges && !substitute.in_place() ? substitute.input().bytes() : 0, pool, stream);
  void* const input = substitute.in_place() ? ours.get() : mixes_edges ? spectrum.get() : call.input;
  require(input == call.input || copy(input, call.input, substitute.input().bytes(), stream), "its stream has failed");
  substitute.enqueue(input, ours.get(), mixes_edges, work_area_of(execution), pool, stream);
  const int status = call.on_cufft();
  if (status != CUFFT_SUCCESS) return status;

  double error = std::numeric_limits<double>::infinity();
  try {
    error = substitute.output().difference(ours.get(), call.output, pool, stream);
  } catch (const std::exception& failure) {
    // Not passed on, since cuFFT would then run the call again.
    std::fprintf(stderr, "fftlab: %s cannot be compared: %s\n", execution.what.decoded.name.c_str(), failure.what());
  }
  LedgerEntry& entry = *execution.what.entry;
  for (double worst = entry.worst_error; error > worst && !entry.worst_error.compare_exchange_weak(worst, error);) {
  }
  ++entry.checked_calls;
  return status;
}

class Accelerator final : public Tracker {
  int run(const Execution& execution) override {
    const Decoded& decoded = execution.what.decoded;
    const auto chosen = choice_.cases.find(decoded.name);
    if (!decoded.problem || chosen == choice_.cases.end()) return execution.call.on_cufft();
    try {
      return take_over(execution, *decoded.problem, chosen->second);
    } catch (const Declined& reason) {
      note_declined(execution.what, reason.what());
      return execution.call.on_cufft();
    }
  }

  int take_over(const Execution& execution, const Problem& problem, const Choice::Chosen& chosen) {
    const PlanSettings& plan = execution.plan;
    require(is_regular(execution.call, problem), "its type, direction or alignment is irregular");
    require(plan.allocates_work_area || plan.work_area != nullptr || plan.work_bytes == 0, "it has no work area");
    require(!plan.has_work_area_policy, "it has a work area policy");
    require(execution.context != 0, "its context is not current");
    require(!checks_ || !execution.captured, "a captured call cannot be checked");
    const RelaxedCapture relaxed;
    const Pool& pool = entry_of(cards_, execution.context).get(choice_.card).pool;
    const Substitute& substitute =
        entry_of(substitutes_, {execution.context, &execution.what}).get(problem, chosen.flags);
    // A graph that allocates cannot be cloned or nested, and the program may do either.
    require(!execution.captured || substitute.fits(work_area_of(execution)),
            "captured, and the work area is too small");
    // In a green context onetrip may fall back on kernels that take a workspace of their own.
    require(!execution.captured || driver().context_id_of(plan.stream) == execution.context,
            "captured on another context's stream");

    const bool mixes_edges =
        (problem.kind == Kind::c2r || problem.in_place()) && trial_of(substitute, execution).mixes_edges;
    if (mixes_edges) {
      require(!problem.input_overlaps(), "its edge bins need mixing, and its inputs overlap");
      require(chosen.saved_seconds > seconds_to_mix(substitute.input()), "mixing its edge bins would cost the gain");
    }

    LedgerEntry& entry = *execution.what.entry;
    if (checks_) {
      const std::uint64_t number = entry.calls - entry.captured_calls + 1;
      // Not every call, since each check waits for the card.
      return std::has_single_bit(number) ? run_both(substitute, mixes_edges, execution, pool)
                                         : execution.call.on_cufft();
    }
    substitute.enqueue(execution.call.input, execution.call.output, mixes_edges, work_area_of(execution), pool,
                       plan.stream);
    ++entry.taken_calls;
    return CUFFT_SUCCESS;
  }

  const Trial& trial_of(const Substitute& substitute, const Execution& execution) {
    Attempt<Trial>& trial =
        entry_of(trials_, {&substitute, driver().context_id_of(execution.plan.stream), execution.plan.recipe});
    // A probe runs the program's plan, in the plan's stream.
    require(trial.is_made() || !execution.captured || substitute.transform().kind != ONETRIP_C2R,
            "a C2R that was captured before it ever ran");
    return trial.get(substitute, execution);
  }

  template <class Map>
  typename Map::mapped_type& entry_of(Map& map, const typename Map::key_type& key) {
    const std::scoped_lock lock(mutex_);
    return map[key];
  }

  // That of the current context.
  struct Card {
    explicit Card(const std::string& model) {
      CUdevice device = 0;
      std::array<char, 256> name{};
      require(driver().get_device(&device) == CUDA_SUCCESS &&
                  driver().get_device_name(name.data(), name.size(), device) == CUDA_SUCCESS && model == name.data(),
              "it runs on another model of card");
    }

    Pool pool;
  };

  const Choice choice_;
  const bool checks_ = std::getenv("FFTLAB_CHECK") != nullptr;
  std::mutex mutex_;
  // Each number is the id of a context.
  std::map<std::uint64_t, Attempt<Card>> cards_;
  std::map<std::pair<std::uint64_t, const Case*>, Attempt<Substitute>> substitutes_;
  std::map<std::tuple<const Substitute*, std::uint64_t, Recipe>, Attempt<Trial>> trials_;
};

}  // namespace
}  // namespace cufft_bench::interpose

cufft_bench::interpose::Listener* fftlab_listener() {
  return cufft_bench::interpose::start_tracker<cufft_bench::interpose::Accelerator>();
}

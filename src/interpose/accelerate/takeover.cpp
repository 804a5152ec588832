#include "interpose/accelerate/takeover.hpp"

#include "interpose/accelerate/detour.hpp"

namespace cufft_bench::interpose {
namespace {

using namespace std::chrono_literals;

constexpr const char* compiling = "onetrip's kernels were still being compiled";

// A result's times leave this out. It is a launch, and a few sectors of memory for each row, as on an H200.
double seconds_to_mix(const Side& spectrum) { return 2e-6 + 1e-10 * static_cast<double>(spectrum.rows()); }

// Of the finding that a family has been called often enough to have kernels.
std::string use_key(const Subject& subject) { return "use of " + subject.family; }

bool needs_mixing(Edges edges, const Decoded& decoded) {
  require(edges != Edges::unknown, "cuFFT has its own rule for non-Hermitian spectra");
  // The program may read such an input again, also on another stream meanwhile, so its edges must not be mixed.
  require(edges != Edges::packed_with_input_kept, "cuFFT mixes its edge bins, and leaves the input whole");
  require(edges == Edges::ignored || !decoded.inputs_overlap, "its edge bins need mixing, and its inputs overlap");
  return edges == Edges::packed;
}

}  // namespace

std::shared_ptr<const Ruling> Takeover::ruling_on(const Execution& execution) {
  const std::uint64_t context = driver().context_id_of(execution.plan.stream);
  // A captured call is worth an attempt at any time, since its graph keeps the outcome.
  const auto standing_ruling = [&] {
    const std::scoped_lock lock(standings_mutex_);
    const Standing& standing = standings_[context];
    return standing.is_final || (!execution.captured && Clock::now() < standing.next_attempt) ? standing.ruling
                                                                                              : nullptr;
  };
  if (auto ruling = standing_ruling()) return ruling;

  const auto lock =
      options_.waits ? std::unique_lock(attempt_mutex_) : std::unique_lock(attempt_mutex_, std::try_to_lock);
  if (!lock) return std::make_shared<const Ruling>(Ruling{"another thread was getting onetrip ready for it"});
  if (auto ruling = standing_ruling()) return ruling;
  const Standing standing = attempt(execution);
  const std::scoped_lock other_lock(standings_mutex_);
  return (standings_[context] = standing).ruling;
}

Takeover::Standing Takeover::attempt(const Execution& execution) {
  ++attempts_;
  const RelaxedCapture relaxed;
  try {
    return {std::make_shared<const Ruling>(Ruling{"", clear(execution)}), true, {}};
  } catch (const Postponed& reason) {
    // Ever more rarely, since each attempt asks a file system that all ranks share.
    const Clock::time_point now = Clock::now();
    const Clock::duration pause = std::clamp<Clock::duration>((now - first_attempt_) / 4, 100ms, 30s);
    return {std::make_shared<const Ruling>(Ruling{reason.what()}), false,
            attempts_ == 1 || execution.captured ? now : now + pause};
  } catch (const std::exception& reason) {
    // Unless calls in another context run it.
    const std::scoped_lock lock(standings_mutex_);
    if (standings_.size() == 1) substitute_.reset();
    return {std::make_shared<const Ruling>(Ruling{reason.what()}), true, {}};
  }
}

bool Takeover::clear(const Execution& execution) {
  const Decoded& decoded = execution.what->decoded;
  const std::optional<Chosen> chosen = options_.choice_for(decoded.name, card.model);
  const bool needs_verdict = !chosen && !options_.checks;
  const Subject subject(execution, card.model);
  const std::string edges_key = "edges of " + subject.plan;
  const auto verdict_key = [&](bool mixes) { return (mixes ? "mixed verdict on " : "verdict on ") + subject.bucket; };

  // What is known to lose needs no kernels.
  std::optional<Edges> edges =
      decoded.transform.kind == ONETRIP_C2R ? findings_.find<Edges>(edges_key) : Edges::ignored;
  if (edges && needs_verdict) {
    if (const auto known = findings_.find<Verdict>(verdict_key(needs_mixing(*edges, decoded)))) require_gain(*known);
  }

  if (!substitute_ || !substitute_->is_final()) {
    if (options_.waits) {
      substitute_ = std::make_shared<Substitute>(decoded, chosen ? chosen->flags : 0);
      require(substitute_->is_final(), "onetrip found no NVRTC");
      findings_.keep(use_key(subject), true, subject.is_whole_card);
    } else {
      get_kernels(execution, subject);
    }
  }

  std::optional<Detour> detour;
  std::optional<Trial> trial;
  const auto tried = [&]() -> const Trial& {
    if (trial) return *trial;
    WorkArea area = work_area_of(execution);
    if (execution.captured) area.address = detour.emplace(execution).work_area();
    return trial.emplace(*substitute_, execution.call, area, detour ? detour->stream() : execution.plan.stream);
  };
  if (!edges) {
    // Each batch needs a probe of its own, which one call does not repay.
    postpone_unless(
        options_.waits || execution.captured || attempts_ > 1 || findings_.count("probes of " + subject.family) == 1,
        "it was a C2R's first call at that batch");
    edges = findings_.keep(edges_key, tried().edges(), subject.is_whole_card);
  }
  const bool mixes = needs_mixing(*edges, decoded);
  if (chosen && mixes)
    require(chosen->saved_seconds > seconds_to_mix(substitute_->input()), "mixing its edge bins would cost the gain");

  if (needs_verdict) {
    std::optional<Verdict> verdict = findings_.find<Verdict>(verdict_key(mixes));
    if (!verdict) {
      verdict = tried().verdict(mixes, card.gates());
      findings_.keep(verdict_key(mixes), *verdict, subject.is_whole_card && verdict->is_steady);
    }
    require_gain(*verdict);
  }
  if (trial) return mixes;
  if (decoded.in_place()) {
    rehearse(*substitute_, execution.plan.stream);
  } else if (const std::size_t bytes = substitute_->bytes_beside(work_area_of(execution)); bytes > 0) {
    require_room(bytes);
  }
  return mixes;
}

void Takeover::require_gain(const Verdict& verdict) const {
  require(verdict.agrees, "onetrip differed from cuFFT in its trial");
  require(verdict.gain > 1 + options_.margin, "onetrip was no faster in its trial");
}

void Takeover::get_kernels(const Execution& execution, const Subject& subject) {
  // Planning takes about a millisecond, so it is left out where it is unlikely to find kernels.
  const std::int64_t calls = findings_.count(use_key(subject));
  if (!findings_.find<bool>(use_key(subject))) {
    postpone_unless(calls > 1 || execution.captured,
                    "it was a shape's first call, and only a second has kernels compiled");
    findings_.keep(use_key(subject), true, subject.is_whole_card);
  }
  postpone_unless(kernels_ == Kernels::compiled_here || !Compiler::is_at_work_on(subject.bucket), compiling);

  if (kernels_ != Kernels::compiled_here || !substitute_)
    substitute_ = std::make_shared<Substitute>(execution.what->decoded, ONETRIP_AT_ONCE);
  if (substitute_->is_final()) return;
  if (kernels_ == Kernels::wanted) order_kernels(subject, calls > attempts_);
  // The order was impossible, or left nothing in the cache.
  kernels_ = Kernels::compiled_here;
  substitute_->promote();
  postpone_unless(substitute_->is_final(), compiling);
}

// It returns only if this process is to compile them itself.
void Takeover::order_kernels(const Subject& subject, bool batch_varies) {
  using enum onetrip::Cache::Claim;
  onetrip_transform transform = substitute_->transform();
  const onetrip::Cache::Claim claim = card.compiler.order(subject.bucket, transform);
  // One set of kernels serves a wider range of batches than two buckets, so the far ends of this bucket's neighbours
  // bring all that the three need. An interleaved batch shares kernels with no other.
  if (onetrip_axis& batch = transform.batch_axes[0];
      batch_varies && transform.batch_rank == 1 && batch.output_stride > transform.axes[0].output_stride) {
    const std::int64_t least = Subject::least_in_bucket(batch.length);
    for (const std::int64_t length : {std::max<std::int64_t>(least / 2, 1), 4 * least - 1}) {
      batch.length = length;
      card.compiler.order(subject.bucket_of(length), transform);
    }
  }
  if (claim == won) kernels_ = Kernels::ordered;
  postpone_unless(claim == impossible, compiling);
  // That serves one plan alone, and holds up the program's exit.
  postpone_unless(attempts_ > 2, "onetrip's kernels could not be compiled into its cache");
}

}  // namespace cufft_bench::interpose

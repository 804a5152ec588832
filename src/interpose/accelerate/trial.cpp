#include "interpose/accelerate/trial.hpp"

#include <chrono>
#include <set>
#include <thread>

namespace cufft_bench::interpose {
namespace {

using Clock = std::chrono::steady_clock;

// Two short times within this factor may be the same.
constexpr double noise = 1.15;

// Following a call takes the host 0.5 us, so it spends at most 2 us more in all.
constexpr double most_added_microseconds = 1.5;

// Of one call, in microseconds.
struct Times {
  std::multiset<double> on_card;
  double on_host = std::numeric_limits<double>::infinity();  // the least

  [[nodiscard]] double best() const { return *on_card.begin(); }
  [[nodiscard]] double median() const { return *std::next(on_card.begin(), std::ssize(on_card) / 2); }
  [[nodiscard]] double in_a_loop() const { return std::max(best(), on_host); }
};

Verdict verdict_from(const Times& theirs, const Times& ours) {
  // Other work on the card sets the gain in the best times apart from that in the medians.
  const auto [least, most] = std::minmax({theirs.best() / ours.best(), theirs.median() / ours.median()});
  // A loop of calls may be bound by the host, and must not pay more there than the card saves. Its times vary widely.
  const double added = ours.in_a_loop() - theirs.in_a_loop();
  if (least > 1 && added > std::min(theirs.best() - ours.best(), most_added_microseconds))
    return {.gain = theirs.in_a_loop() / ours.in_a_loop(), .agrees = true, .is_steady = false};
  return {.gain = least, .agrees = true, .is_steady = most < noise * least};
}

// Ten or more times what rounding gives, and the wrong treatment of the edges gives about 0.7.
double tolerance(onetrip_precision precision) {
  return precision == ONETRIP_F64 ? 1e-13 : precision == ONETRIP_F32 ? 1e-5 : precision == ONETRIP_F16 ? 2e-2 : 1e-1;
}

// The stream may be waiting for something that the program does only after this call.
void let_drain(CUstream stream) {
  const auto deadline = Clock::now() + std::chrono::seconds(1);
  while (driver().query_stream(stream) == CUDA_ERROR_NOT_READY) {
    postpone_unless(Clock::now() < deadline, "its stream was too busy for a trial");
    std::this_thread::sleep_for(std::chrono::microseconds(50));
  }
}

class Event {
 public:
  explicit Event(CUstream stream)
      : stream_(stream), event_(created_beside(stream, driver().create_event, CU_EVENT_DEFAULT)) {}
  Event(const Event&) = delete;
  Event& operator=(const Event&) = delete;
  ~Event() { driver_.destroy_event(event_); }

  void record() const { driver_.record_event(event_, stream_); }

  [[nodiscard]] double milliseconds_since(const Event& start) const {
    float milliseconds = 0;
    require(driver_.synchronize(stream_) == CUDA_SUCCESS &&
                driver_.get_elapsed_time(&milliseconds, start.event_, event_) == CUDA_SUCCESS,
            failed_stream);
    return milliseconds;
  }

 private:
  const Driver& driver_ = driver();
  CUstream stream_;
  CUevent event_;
};

}  // namespace

void rehearse(const Substitute& substitute, CUstream stream) {
  require_room(substitute.buffer_bytes() + substitute.bytes_beside({}));
  const Pool pool;
  const SiblingStream sibling(stream);
  const Scratch data(substitute.buffer_bytes(), pool, sibling.get());
  substitute.enqueue(data.get(), data.get(), false, {}, pool, sibling.get());
}

Trial::PassingPool::PassingPool(std::size_t bytes, CUstream user) : stream(user) {
  require_room(bytes);
  let_drain(user);
}

Trial::Trial(const Substitute& substitute, const ExecCall& call, WorkArea area, CUstream stream)
    : substitute_(substitute),
      call_(call),
      area_(area),
      stream_(stream),
      input_bytes_(substitute.in_place() ? 0 : substitute.input().bytes()),
      buffer_bytes_(substitute.buffer_bytes()),
      pool_(input_bytes_ + 2 * buffer_bytes_ + substitute.bytes_beside(area), stream),
      input_(input_bytes_, pool_, stream),
      ours_(buffer_bytes_, pool_, stream),
      theirs_(buffer_bytes_, pool_, stream) {}

Edges Trial::edges() const {
  const Side input = substitute_.input();
  run_cufft(filled_for(theirs_));
  if (!substitute_.in_place()) input.fill(ours_.get(), stream_);
  const bool overwrites_input =
      substitute_.in_place() || input.difference(input_.get(), ours_.get(), pool_, stream_) > 0;
  if (agrees(false)) return Edges::ignored;
  if (!agrees(true)) return Edges::unknown;
  return overwrites_input ? Edges::packed : Edges::packed_with_input_kept;
}

Verdict Trial::verdict(bool mixes_edges, ClosedGate::Counts& gates) const {
  run_cufft(filled_for(theirs_));
  if (!agrees(mixes_edges)) return {};

  // One short call is below the events' resolution.
  const std::size_t repeats = std::clamp<std::size_t>((std::size_t{32} << 20) / buffer_bytes_, 1, 8);
  const Event start(stream_);
  const Event stop(stream_);
  const auto time = [&](Times& times, const auto& run) {
    void* const source = filled_for(theirs_);
    {
      const ClosedGate gate(gates, stream_);
      start.record();
      const Clock::time_point began = Clock::now();
      for (std::size_t repeat = 0; repeat < repeats; ++repeat) run(source);
      const std::chrono::duration<double, std::micro> each = (Clock::now() - began) / repeats;
      times.on_host = std::min(times.on_host, each.count());
      stop.record();
    }
    times.on_card.insert(1e3 * stop.milliseconds_since(start) / static_cast<double>(repeats));
  };
  Times theirs;
  Times ours;
  Verdict verdict{.is_steady = false};
  // A disturbance may pass, and this verdict will hold for a whole bucket.
  for (int series = 0; series < 3 && !verdict.is_steady; ++series) {
    for (int round = 0; round < (repeats > 1 ? 7 : 3); ++round) {
      time(theirs, [&](void* source) { run_cufft(source); });
      time(ours, [&](void* source) { substitute_.enqueue(source, theirs_.get(), mixes_edges, area_, pool_, stream_); });
    }
    verdict = verdict_from(theirs, ours);
  }
  return verdict;
}

void* Trial::filled_for(const Scratch& output) const {
  void* const source = substitute_.in_place() ? output.get() : input_.get();
  substitute_.input().fill(source, stream_);
  return source;
}

void Trial::run_cufft(void* source) const {
  require(call_.on_cufft(source, theirs_.get()) == 0, "cuFFT refused a trial of its plan");
}

// With what cuFFT has left.
bool Trial::agrees(bool mixes_edges) const {
  substitute_.enqueue(filled_for(ours_), ours_.get(), mixes_edges, area_, pool_, stream_);
  return substitute_.output().difference(ours_.get(), theirs_.get(), pool_, stream_) <
         tolerance(substitute_.transform().precision);
}

}  // namespace cufft_bench::interpose

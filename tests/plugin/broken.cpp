// The example's back end for the CPU, broken in the way that the variable PLUGIN_FAULT names.
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include <complex>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string_view>

#include "my_fft.hpp"

namespace {

using Point = std::complex<float>;

bool has(std::string_view fault) {
  const char* chosen = std::getenv("PLUGIN_FAULT");
  return chosen != nullptr && fault == chosen;
}

// Not a wild pointer, whose end a sanitizer would change.
void crash_or_hang(std::string_view crash, std::string_view hang) {
  if (has(crash)) std::abort();
  while (has(hang)) {
    // Printing must not pass for progress.
    std::puts("waiting");
    std::fflush(stdout);
    usleep(100'000);
  }
}

// With status 0, by the function that PLUGIN_EXIT names.
void exit_if(std::string_view fault) {
  if (!has(fault)) return;
  const char* chosen = std::getenv("PLUGIN_EXIT");
  const std::string_view how = chosen != nullptr ? chosen : "exit";
  if (how == "_exit") _exit(0);
  if (how == "_Exit") std::_Exit(0);
  if (how == "quick_exit") std::quick_exit(0);
  if (how == "pthread_exit") pthread_exit(nullptr);
  std::exit(0);
}

[[gnu::constructor]] void open_library() { exit_if("exits_in_constructor"); }
[[gnu::destructor]] void close_library() { exit_if("exits_in_destructor"); }

bool child_exits_with_0() {
  const pid_t child = fork();
  if (child == 0) _exit(0);
  int status = 1;
  return waitpid(child, &status, 0) == child && status == 0;
}

struct State {
  cufft_bench_problem problem;
  void* sound;
  const void* first_input = nullptr;
  int executions = 0;
};

cufft_bench_status make_plan(const cufft_bench_problem* problem, cufft_bench_plan* plan, const char** reason) {
  if (has("chatter")) std::puts("planning");
  if (has("fails_silently")) return CUFFT_BENCH_FAILED;
  if (has("forks") && !child_exits_with_0()) return CUFFT_BENCH_FAILED;
  exit_if("exits_in_plan");
  cufft_bench_problem altered = *problem;
  if (has("drops_odd_signal") && altered.signals > 1) altered.signals -= altered.signals % 2;
  if (has("ignores_layout")) altered.contiguous = 1;
  if (has("ignores_direction")) altered.sign = -1;
  const cufft_bench_status status = cpu_backend().plan(&altered, plan, reason);
  if (status == CUFFT_BENCH_OK) plan->state = new State{*problem, plan->state};
  return status;
}

cufft_bench_status execute(void* opaque, const void* input, void* output, CUstream_st* stream, const char** reason) {
  State& state = *static_cast<State*>(opaque);
  auto* points = static_cast<Point*>(output);
  if (state.problem.axes[0].length == 32) crash_or_hang("crashes_at_32", "hangs_at_32");
  exit_if("exits_in_execute");
  if (state.executions++ == 0) state.first_input = input;
  if (has("keeps_pointer")) input = state.first_input;
  if (has("tires") && state.executions > 3) return CUFFT_BENCH_OK;
  if (has("clears_output_first")) points[0] = 0;

  const cufft_bench_status status = cpu_backend().execute(state.sound, input, output, stream, reason);
  if (has("writes_past_end")) points[state.problem.signals * state.problem.axes[0].length] = 0;
  if (has("writes_before_start")) points[-2] = 0;
  if (has("spoils_input") && input != output) std::memset(const_cast<void*>(input), 0, sizeof(Point));
  return status;
}

void destroy(void* opaque) {
  crash_or_hang("crashes_in_destroy", "hangs_in_destroy");
  exit_if("exits_in_destroy");
  const auto* state = static_cast<State*>(opaque);
  cpu_backend().destroy(state->sound);
  delete state;
}

}  // namespace

const cufft_bench_plugin* cufft_bench_get_plugin() {
  crash_or_hang("crashes_at_load", "hangs_at_load");
  exit_if("exits_at_load");
  if (has("chatter")) std::puts("hello");
  const char* name = std::getenv("PLUGIN_NAME");
  static const cufft_bench_backend backend{.name = name != nullptr ? name : "shaky",
                                           .version = nullptr,
                                           .device = has("for_gpu") ? CUFFT_BENCH_CUDA : CUFFT_BENCH_CPU,
                                           .families = std::getenv("PLUGIN_FAMILIES"),
                                           .plan = make_plan,
                                           .execute = has("no_execute") ? nullptr : execute,
                                           .destroy = destroy};
  static const cufft_bench_plugin plugin{
      .interface_version = has("no_version") ? 0 : CUFFT_BENCH_PLUGIN_VERSION + (has("newer") ? 1 : 0),
      .backend_count = has("empty") ? 0 : 1,
      .backends = &backend};
  return has("null") ? nullptr : &plugin;
}

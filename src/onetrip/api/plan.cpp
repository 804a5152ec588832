#include "onetrip/api/plan.hpp"

#include <cstdio>

#include "onetrip/api/choose.hpp"
#include "onetrip/api/validate.hpp"
#include "onetrip/planner/cards.hpp"

using namespace onetrip;

Card onetrip::as_flagged(const Card& card, unsigned flags) {
  return (flags & ONETRIP_PLAIN) != 0 ? plain_form(card) : card;
}

onetrip_plan::onetrip_plan(Job given) : job(std::move(given)), home(Home::current()) {
  const unsigned flags = job.flags;
  const ContextScope scope(home.context);
  const OutsideCapture outside;
  check_cuda(cudaGetDevice(&device), "finding a CUDA device");
  card = as_flagged(current_card(), flags);
  if ((flags & ONETRIP_GENERAL) == 0) {
    try {
      runner = (flags & ONETRIP_AT_ONCE) != 0 ? ready_runner(job, card)
                                              : fastest_runner(job, card, (flags & ONETRIP_MEASURE) != 0);
    } catch (const MissingNvrtc& cause) {
      static std::once_flag told;
      std::call_once(told, [&] { std::fprintf(stderr, "onetrip: %s. The general kernel is slower.\n", cause.what()); });
    }
    if (!runner) promotion = std::make_unique<Promotion>(job, card);
  }
  if (!runner) runner = run_general(job, card);
  route = runner->description();
}

onetrip_plan::onetrip_plan(const onetrip_plan& general, const CompiledChain& chain)
    : job(general.job), home(general.home), device(general.device), card(general.card) {
  const ContextScope scope(home.context);
  const OutsideCapture outside;
  runner = runner_along(job, chain, card);
  route = runner->description();
}

onetrip_plan::~onetrip_plan() {
  try {
    const ContextScope scope(home.context);
    const OutsideCapture outside;
    runner.reset();
    general_.reset();
  } catch (const Failure&) {  // NOLINT(bugprone-empty-catch): the context is gone, and with it all to be freed
  }
}

std::size_t onetrip_plan::workspace_bytes() const {
  // Room to align it.
  return runner->workspace_bytes() == 0 ? 0 : runner->workspace_bytes() + workspace_alignment;
}

void onetrip_plan::execute(Call call, std::size_t given_bytes, cudaStream_t stream) const {
  validate(job, call, given_bytes, static_cast<Word>(workspace_bytes()));
  std::optional<ContextScope> scope;
  if (!home.is_on_current_device()) scope.emplace(home.context);
  // What a graph allocates does not exist until it runs.
  const auto is_reached = [&](const void* address) { return is_on_card(address) || is_capturing(stream); };
  for (int i = 0; i < std::ssize(job.arrays); ++i) {
    if (job.arrays[i].alignment > 0 && !is_reached(static_cast<const char*>(call.arrays[i]) + job.arrays[i].low))
      require(false, job.name_of(i), " at ", call.arrays[i], " is not memory that the card can reach");
  }
  require(workspace_bytes() == 0 || is_reached(call.workspace), "the workspace at ", call.workspace,
          " is not memory that the card can reach");
  call.workspace =
      static_cast<char*>(call.workspace) + -reinterpret_cast<std::uintptr_t>(call.workspace) % workspace_alignment;
  call.starts_early = (job.flags & ONETRIP_ORDINARY_EDGES) == 0 || !is_capturing(stream);
  if (!fits(stream)) return execute_in_general(call, stream);
  runner->enqueue(call, stream);
  runner->tables.note_execution(stream, home.context);
  if (promotion) promotion->note_execution();
}

bool onetrip_plan::fits(cudaStream_t stream) const {
  if (!runner->has_cluster()) return true;
  CUcontext context = nullptr;
  check_cuda(driver().get_stream_context(stream, &context), "finding the stream's context");
  if (context == home.context) return true;
  const ContextScope scope(context);
  const OutsideCapture outside;
  return runner->fits_context();
}

void onetrip_plan::execute_in_general(Call call, cudaStream_t stream) const {
  const OutsideCapture outside;
  std::call_once(makes_general_, [&] {
    const ContextScope scope(home.context);
    general_ = run_general(job, card);
  });
  // The caller's workspace was sized for the other kernels.
  const DeviceMemory workspace = allocate(general_->workspace_bytes(), stream, "a workspace");
  call.workspace = workspace.get();
  general_->enqueue(call, stream);
  general_->tables.note_execution(stream, home.context);
}

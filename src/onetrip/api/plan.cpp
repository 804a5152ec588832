#include "onetrip/api/plan.hpp"

#include <cstdio>

#include "onetrip/api/choose.hpp"
#include "onetrip/api/validate.hpp"
#include "onetrip/planner/cards.hpp"

using namespace onetrip;

Card onetrip::as_flagged(const Card& card, unsigned flags) {
  return (flags & ONETRIP_PLAIN) != 0 ? plain_form(card) : card;
}

onetrip_plan::onetrip_plan(Request request) : request(std::move(request)), home(Home::current()) {
  const auto& [transform, taps, flags] = this->request;
  const ContextScope scope(home.context);
  const OutsideCapture outside;
  check_cuda(cudaGetDevice(&device), "finding a CUDA device");
  card = as_flagged(current_card(), flags);
  if ((flags & ONETRIP_GENERAL) == 0) {
    try {
      runner = (flags & ONETRIP_AT_ONCE) != 0 ? ready_runner(transform, card, taps)
                                              : fastest_runner(transform, card, taps, (flags & ONETRIP_MEASURE) != 0);
    } catch (const MissingNvrtc& cause) {
      static std::once_flag told;
      std::call_once(told, [&] { std::fprintf(stderr, "onetrip: %s. The general kernel is slower.\n", cause.what()); });
    }
    if (!runner) promotion = std::make_unique<Promotion>(transform, card);
  }
  if (!runner) runner = run_general(transform, card, taps);
  route = runner->description();
}

onetrip_plan::onetrip_plan(const onetrip_plan& general, const CompiledRoute& compiled)
    : request(general.request), home(general.home), device(general.device), card(general.card) {
  const ContextScope scope(home.context);
  const OutsideCapture outside;
  runner = runner_along(request.transform, compiled, card, request.taps);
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

void onetrip_plan::execute(Execution execution, std::size_t given_bytes, cudaStream_t stream) const {
  validate(request.transform, execution, given_bytes, static_cast<Word>(workspace_bytes()));
  std::optional<ContextScope> scope;
  if (!home.is_on_current_device()) scope.emplace(home.context);
  for (const auto& [address, name] : {std::pair<const void*, const char*>{execution.input, "input"},
                                      {execution.output, "output"},
                                      {execution.spectra, "first spectrum"},
                                      {workspace_bytes() > 0 ? execution.workspace : nullptr, "workspace"}}) {
    // What a graph allocates does not exist until it runs.
    require(address == nullptr || is_on_card(address) || is_capturing(stream), "the ", name, " at ", address,
            " is not memory that the card can reach");
  }
  execution.workspace = static_cast<char*>(execution.workspace) +
                        -reinterpret_cast<std::uintptr_t>(execution.workspace) % workspace_alignment;
  execution.starts_early = (request.flags & ONETRIP_ORDINARY_EDGES) == 0 || !is_capturing(stream);
  if (!fits(stream)) return execute_in_general(execution, stream);
  runner->enqueue(execution, stream);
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

void onetrip_plan::execute_in_general(Execution execution, cudaStream_t stream) const {
  const OutsideCapture outside;
  std::call_once(makes_general_, [&] {
    const ContextScope scope(home.context);
    general_ = run_general(request.transform, card, request.taps);
  });
  // The caller's workspace was sized for the other kernels.
  const DeviceMemory workspace = allocate(general_->workspace_bytes(), stream, "a workspace");
  execution.workspace = workspace.get();
  general_->enqueue(execution, stream);
  general_->tables.note_execution(stream, home.context);
}

#include "apply/engine.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backends/backends.hpp"
#include "core/errors.hpp"
#include "core/parse.hpp"
#include "cuda/card.hpp"
#include "cuda/memory_space.hpp"

namespace cufft_bench {
namespace {

std::size_t choose(std::string_view flag, const std::string& text, std::span<const std::string_view> choices) {
  try {
    return only(parse_choices(text, choices));
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("{}: {}", flag, error.what()));
  }
}

}  // namespace

Engine::Engine(const EngineChoice& choice) {
  const std::optional<int> ordinal = parse_device(choice.device);
  const DeviceKind device = ordinal ? DeviceKind::cuda : DeviceKind::cpu;
  std::vector<Backend> backends = all_backends();
  std::erase_if(backends, [&](const Backend& one) {
    return one.device != device || std::ranges::count(one.families, "C2C") == 0;
  });
  std::vector<std::string_view> names(backends.size());
  std::ranges::transform(backends, names.begin(), &Backend::name);
  backend_ = backends[choice.backend.empty() ? 0 : choose("--backend", choice.backend, names)];
  constexpr auto precisions = words_for(Precision{});
  precision_ = static_cast<Precision>(choose("--precision", choice.precision, std::span(precisions).first(2)));

  if (ordinal) cuda::select_card(*ordinal);
  memory_ = memory_of(device);
}

Problem Engine::problem(Kind kind, const Shape& shape, std::int64_t batch) const {
  const Problem problem{.shape = shape, .batch = batch, .precision = precision_, .kind = kind};
  require_offered(backend_, problem);
  return problem;
}

}  // namespace cufft_bench

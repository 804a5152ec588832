#include "onetrip/jit/compiler.hpp"

#include <cstring>
#include <map>

#include "onetrip/failure.hpp"
#include "onetrip/jit/cache.hpp"
#include "onetrip/jit/compiling.hpp"
#include "onetrip/jit/nvrtc.hpp"
#include "onetrip/jit/sources.hpp"
#include "onetrip/jit/threads.hpp"
#include "onetrip/planner/launches.hpp"

namespace onetrip {
namespace {

// C++ fills nested aggregates from a flat list, and with zeros once that ends.
std::string initialiser_of(const Launch& launch) {
  std::vector<Word> words(sizeof(Program) / sizeof(Word));
  std::memcpy(words.data(), program_of(launch).get(), sizeof(Program));
  while (words.back() == 0) words.pop_back();
  std::string list;
  for (const Word word : words) list += std::to_string(word) + ',';
  return list;
}

// It lacks NVRTC's version, since loading NVRTC to ask would take longer than all the rest of a cached plan.
std::string key_of(const std::string& initialiser, const Card& card) {
  return text_of("kernel ", kernel_digest(), nvrtc_name(), ' ', card.architecture, ' ', initialiser);
}

std::string machine_code(const std::string& initialiser, const Card& card) {
  const Cache cache = Cache::from_environment();
  const std::string key = key_of(initialiser, card);
  if (auto code = cache.find(key)) return std::move(*code);
  const Compiling compiling;
  std::string code =
      compile_kernel(static_cast<int>(card.architecture),
                     {"--std=c++17", "--device-as-default-execution-space", "-DONETRIP_PROGRAM=" + initialiser});
  cache.store(key, code);
  return code;
}

}  // namespace

CompiledRoute compiled(Route route, const Card& card) {
  // The last share mostly has the kernels of the first.
  std::map<std::string, std::string> distinct;
  std::vector<const std::string*> of_launches;
  for (const Launch* launch : route.all_launches()) of_launches.push_back(&distinct[initialiser_of(*launch)]);
  on_all_cores(distinct.size(), [&](std::size_t i) {
    auto& [initialiser, code] = *std::next(distinct.begin(), static_cast<int>(i));
    code = machine_code(initialiser, card);
  });
  CompiledRoute result{std::move(route), {}};
  for (const std::string* code : of_launches) result.code.push_back(*code);
  return result;
}

std::optional<CompiledRoute> cached(Route route, const Card& card) {
  const Cache cache = Cache::from_environment();
  CompiledRoute result{std::move(route), {}};
  for (const Launch* launch : result.route.all_launches()) {
    auto code = cache.find(key_of(initialiser_of(*launch), card));
    if (!code) return std::nullopt;
    result.code.push_back(std::move(*code));
  }
  return result;
}

}  // namespace onetrip

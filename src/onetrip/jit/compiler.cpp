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

// C++ fills nested aggregates from a flat list, and with zeros once that ends. Most of a Program is such zeros.
template <class Number>
std::string list_of(const void* first, std::size_t bytes, std::size_t least = 0) {
  std::vector<Number> numbers(bytes / sizeof(Number));
  std::memcpy(numbers.data(), first, bytes);
  while (numbers.size() > least && numbers.back() == 0) numbers.pop_back();
  std::string list;
  for (const Number number : numbers) (number == 0 ? list += '0' : list += std::to_string(number)) += ',';
  return list;
}

// The macros of kernels/main.cuh, with a space between the two.
std::vector<std::string> initialisers_of(const Chain& chain) {
  constexpr std::size_t words = offsetof(ExpressionTable, first);
  std::vector<std::string> all;
  for (const Link* link : chain.all_launches()) {
    const ExpressionTable table = link->expressions ? link->expressions->table : ExpressionTable{};
    const std::string expressions =
        "-DONETRIP_EXPRESSIONS=" + list_of<Word>(&table, words, words / sizeof(Word)) +
        list_of<std::uint8_t>(reinterpret_cast<const char*>(&table) + words, sizeof table - words);
    if (const auto* pointwise = std::get_if<Pointwise>(&link->kernels)) {
      const int bytes = link->transform.point_bytes();
      all.push_back(text_of(expressions, " -DONETRIP_POINTWISE=", points_of_thread(bytes, false), ',', bytes == 16, ',',
                            pointwise->wide));
      continue;
    }
    for (const Launch* launch : std::get<Route>(link->kernels).all_launches())
      all.push_back(expressions + " -DONETRIP_PROGRAM=" + list_of<Word>(program_of(*launch).get(), sizeof(Program)));
  }
  return all;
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
                     {"--std=c++17", "--device-as-default-execution-space",
                      initialiser.substr(0, initialiser.find(' ')), initialiser.substr(initialiser.find(' ') + 1)});
  cache.store(key, code);
  return code;
}

}  // namespace

CompiledChain compiled(Chain chain, const Card& card) {
  // The last share mostly has the kernels of the first.
  std::map<std::string, std::string> distinct;
  std::vector<const std::string*> of_launches;
  for (const std::string& initialiser : initialisers_of(chain)) of_launches.push_back(&distinct[initialiser]);
  on_all_cores(distinct.size(), [&](std::size_t i) {
    auto& [initialiser, code] = *std::next(distinct.begin(), static_cast<int>(i));
    code = machine_code(initialiser, card);
  });
  CompiledChain result{std::move(chain), {}};
  for (const std::string* code : of_launches) result.code.push_back(*code);
  return result;
}

std::optional<CompiledChain> cached(Chain chain, const Card& card) {
  const Cache cache = Cache::from_environment();
  CompiledChain result{std::move(chain), {}};
  for (const std::string& initialiser : initialisers_of(result.chain)) {
    auto code = cache.find(key_of(initialiser, card));
    if (!code) return std::nullopt;
    result.code.push_back(std::move(*code));
  }
  return result;
}

}  // namespace onetrip

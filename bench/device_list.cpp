#include "bench/device_list.hpp"

#include <fmt/format.h>

#include <iostream>
#include <nlohmann/json.hpp>

#include "core/errors.hpp"
#include "cuda/card.hpp"

namespace cufft_bench {

std::string device_list() {
  auto list = nlohmann::ordered_json::array();
  try {
    for (const cudaDeviceProp& card : cuda::all_cards()) {
      list.push_back({{"ordinal", list.size()},
                      {"name", std::string(card.name)},
                      {"uuid", cuda::uuid_text(card.uuid)},
                      {"compute_capability", fmt::format("{}.{}", card.major, card.minor)},
                      {"memory_bytes", card.totalGlobalMem}});
    }
  } catch (const UsageError& error) {
    std::cerr << "cufft_bench: " << error.what() << '\n';
  }
  return list.dump();
}

}  // namespace cufft_bench

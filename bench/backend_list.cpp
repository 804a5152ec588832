#include "bench/backend_list.hpp"

#include <nlohmann/json.hpp>

namespace cufft_bench {

std::string backend_list(const Options& options) {
  using Json = nlohmann::ordered_json;
  Json list = Json::array();
  for (const Backend& backend : options.backends) {
    Json file;
    for (const PluginBackend& added : options.plugins) {
      if (added.backend.name == backend.name) file = added.file.string();
    }
    list.push_back({{"name", backend.name},
                    {"default", backend.runs_by_default},
                    {"families", backend.families},
                    {"plugin", file}});
  }
  return list.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace cufft_bench

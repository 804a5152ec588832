// Back ends from users' shared libraries, through include/cufft_bench/plugin.h.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "core/backend.hpp"

namespace cufft_bench {

struct PluginBackend {
  Backend backend;
  std::filesystem::path file;
  std::string version;
};

// Those of all the files, for either device. A file that comes twice counts once. Throws UsageError, with the file
// and the cause, for one that is not a plug-in, is too new, or uses a name that is taken.
std::vector<PluginBackend> load_plugins(std::span<const std::string> files, std::span<const Backend> built_in);

}  // namespace cufft_bench

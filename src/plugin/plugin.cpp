#include "plugin/plugin.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <set>

#include "core/errors.hpp"
#include "core/parse.hpp"
#include "plugin/adapter.hpp"
#include "plugin/shared_library.hpp"

namespace cufft_bench {
namespace {

constexpr int max_backends = 256;

// Programs read our standard output, so a library's greeting goes to standard error.
class DivertedOutput {
 public:
  DivertedOutput() { dup2(STDERR_FILENO, STDOUT_FILENO); }
  DivertedOutput(const DivertedOutput&) = delete;
  DivertedOutput& operator=(const DivertedOutput&) = delete;
  ~DivertedOutput() {
    std::fflush(stdout);
    dup2(saved_, STDOUT_FILENO);
    close(saved_);
  }

 private:
  int saved_ = dup(STDOUT_FILENO);
};

std::span<const cufft_bench_backend> backends_of(void* library) {
  const auto entry = reinterpret_cast<decltype(&cufft_bench_get_plugin)>(dlsym(library, "cufft_bench_get_plugin"));
  if (entry == nullptr) {
    throw UsageError("it is not a plug-in: it exports no cufft_bench_get_plugin, which cufft_bench/plugin.h declares");
  }
  const cufft_bench_plugin* plugin = entry();
  if (plugin == nullptr) throw UsageError("its cufft_bench_get_plugin returned null");
  if (plugin->interface_version > CUFFT_BENCH_PLUGIN_VERSION) {
    throw UsageError(
        fmt::format("it has interface version {}, and this program knows up to {}; use a newer cufft_bench",
                    plugin->interface_version, CUFFT_BENCH_PLUGIN_VERSION));
  }
  if (plugin->interface_version < 1) {
    throw UsageError(
        fmt::format("its interface version is {}; set it to CUFFT_BENCH_PLUGIN_VERSION", plugin->interface_version));
  }
  if (plugin->backends == nullptr || plugin->backend_count < 1 || plugin->backend_count > max_backends) {
    throw UsageError(fmt::format("it must list 1 to {} back ends", max_backends));
  }
  return {plugin->backends, static_cast<std::size_t>(plugin->backend_count)};
}

void require_free_name(const Backend& added, std::span<const Backend> built_in, std::span<const PluginBackend> loaded) {
  const std::string name = lower_case(added.name);
  const auto refuse = [&](std::string_view owner) {
    throw UsageError(fmt::format("the name '{}' is taken by {}; choose another", added.name, owner));
  };
  if (name == "all") refuse("--backends=all");
  // On either device, since readers of results know these by name alone.
  if (std::ranges::count(built_in, name, &Backend::name) > 0) refuse("a built-in back end");
  for (const PluginBackend& other : loaded) {
    if (other.backend.device == added.device && lower_case(other.backend.name) == name) refuse(other.file.string());
  }
}

}  // namespace

std::vector<PluginBackend> load_plugins(std::span<const std::string> files, std::span<const Backend> built_in) {
  if (files.empty()) return {};
  const DivertedOutput diverted;
  std::vector<PluginBackend> loaded;
  std::set<void*> libraries;
  for (const std::string& file : files) {
    if (file.empty()) throw UsageError("the value is empty; give a shared library");
    try {
      void* library = open_shared_library(file);
      if (!libraries.insert(library).second) continue;
      for (const cufft_bench_backend& described : backends_of(library)) {
        Backend backend = adapt_backend(described);
        require_free_name(backend, built_in, loaded);
        loaded.push_back({std::move(backend), std::filesystem::absolute(file),
                          described.version != nullptr ? described.version : ""});
      }
    } catch (const UsageError& error) {
      throw UsageError(fmt::format("{}: {}", file, error.what()));
    }
  }
  return loaded;
}

}  // namespace cufft_bench

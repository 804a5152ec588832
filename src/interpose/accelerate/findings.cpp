#include "interpose/accelerate/findings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/stat.h>

#include "interpose/accelerate/scratch.hpp"
#include "onetrip/jit/cache.hpp"

namespace cufft_bench::interpose {
namespace {

// Past this, all are forgotten, and found again.
constexpr std::size_t most_keys = 1 << 14;

const char* file_at(const void* address) {
  Dl_info object{};
  return dladdr(address, &object) != 0 ? object.dli_fname : "";
}

// Two builds of one version may have other kernels.
std::string build_of_onetrip() {
  struct stat file{};
  stat(file_at(onetrip_version()), &file);
  return fmt::format("{} {} {}", onetrip_version(), file.st_size, file.st_mtime);
}

int version_of_cufft(const void* library) {
  int version = 0;
  if (void* const handle = dlopen(file_at(library), RTLD_LAZY | RTLD_NOLOAD)) {
    if (void* const function = dlsym(handle, "cufftGetVersion")) reinterpret_cast<int (*)(int*)>(function)(&version);
    dlclose(handle);
  }
  return version;
}

std::string text_of(const SideCall& side) {
  return fmt::format("{} {} {}", fmt::join(side.embedding, "x"), side.stride, side.distance);
}

std::string without_batch(std::string name) {
  const std::size_t start = name.find("/batch:");
  return name.erase(start, name.find('/', start + 1) - start);
}

}  // namespace

Subject::Subject(const Execution& execution, const std::string& model) {
  static const std::string onetrip = build_of_onetrip();
  const auto& [library, call, properties] = execution.plan.recipe;
  CUdevice device = 0;
  driver().get_device(&device);
  const std::uint64_t context = driver().context_id_of(execution.plan.stream);
  // Asking the program's own stream might spoil a capture.
  is_whole_card = context == driver().id_of(driver().primary_context(device)) ||
                  !driver().is_green(SiblingStream(execution.plan.stream).get());
  family = fmt::format("{}, context {}, cuFFT {}, onetrip {}: {}, embedded {}, properties {}", model,
                       is_whole_card ? 0 : context, version_of_cufft(library), onetrip,
                       without_batch(execution.what->decoded.name), call.input.embedded, properties);
  bucket = bucket_of(call.batch);
  plan = fmt::format("{}, batch {}, type {} {}, from {} to {}", family, call.batch, call.type,
                     fmt::join(call.data_types, " "), text_of(call.input), text_of(call.output));
}

std::string Subject::bucket_of(std::int64_t batch) const {
  return fmt::format("{}, batches from {}", family, least_in_bucket(batch));
}

std::int64_t Findings::count(const std::string& key) {
  const std::scoped_lock lock(mutex_);
  if (counts_.size() >= most_keys) counts_.clear();
  return ++counts_[key];
}

std::string Findings::find_bytes(const std::string& key) {
  {
    const std::scoped_lock lock(mutex_);
    if (const auto known = known_.find(key); known != known_.end()) return known->second;
  }
  const std::optional<std::string> stored = onetrip::Cache::from_environment().find(key);
  if (stored) keep_bytes(key, *stored, false);
  return stored.value_or("");
}

void Findings::keep_bytes(const std::string& key, const std::string& bytes, bool on_disk) {
  // Many ranks find the same at about the same time, and one write is enough.
  if (const auto cache = onetrip::Cache::from_environment(); on_disk && !cache.find(key)) cache.store(key, bytes);
  const std::scoped_lock lock(mutex_);
  if (known_.size() >= most_keys) known_.clear();
  known_[key] = bytes;
}

}  // namespace cufft_bench::interpose

// The flags of cufft_bench as text. This is the one place that uses CLI11, which is slow to compile.
#pragma once

#include <fmt/format.h>

#include <map>
#include <span>
#include <string>
#include <vector>

#include "core/errors.hpp"

namespace cufft_bench {

class Flags {
 public:
  // Throws UsageError for a flag that is neither ours nor Google Benchmark's.
  explicit Flags(std::span<const std::string> arguments);

  [[nodiscard]] bool has(const std::string& name) const { return values_.contains(name); }

  // Calls `use` with the flag's last value, if it was given. An error names the flag.
  template <class Use>
  void read(const std::string& name, const Use& use) const {
    read_all(name, [&](const std::vector<std::string>& values) { use(values.back()); });
  }

  // The same with all its values, for a flag that may be repeated.
  template <class Use>
  void read_all(const std::string& name, const Use& use) const {
    try {
      if (has(name)) use(values_.at(name));
    } catch (const UsageError& error) {
      throw UsageError(fmt::format("--{}: {}", name, error.what()));
    }
  }

  // True and false as Google Benchmark spells them.
  [[nodiscard]] bool is_set(const std::string& name) const;

  // Those that Google Benchmark is left to parse.
  [[nodiscard]] const std::vector<std::string>& library_flags() const { return library_flags_; }

 private:
  std::map<std::string, std::vector<std::string>> values_;
  std::vector<std::string> library_flags_;
};

std::string help_text();

}  // namespace cufft_bench

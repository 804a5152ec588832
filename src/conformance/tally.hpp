// Sums up one back end's findings by what broke.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "conformance/trial.hpp"

namespace cufft_bench {

class Tally {
 public:
  // The simpler variants of a problem must come before it, as they do in a sweep.
  void add(const Problem& problem, const Finding& finding, DeviceKind device);

  [[nodiscard]] std::size_t tried() const { return passed_ + broken_; }
  [[nodiscard]] std::size_t broken() const { return broken_; }
  [[nodiscard]] std::string text(std::string_view backend) const;

 private:
  struct Line {
    std::size_t passed = 0;
    std::size_t broken = 0;
    std::string first_fault;
  };

  [[nodiscard]] std::string_view cause_of_wrong_result(const Problem& problem) const;

  std::size_t passed_ = 0;
  std::size_t broken_ = 0;
  std::map<std::string_view, Line> lines_;
  std::map<std::string, std::string_view> cause_by_problem_;
  std::map<std::string, std::size_t> declined_by_reason_;
};

}  // namespace cufft_bench

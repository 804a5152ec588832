// One line on a terminal's standard error that says what runs and how long the rest will take.
#pragma once

#include <cstddef>
#include <string_view>

#include "core/stopwatch.hpp"

namespace cufft_bench {

class Progress {
 public:
  explicit Progress(std::size_t total);

  void show(std::size_t done, std::string_view running) const;
  void clear() const;

 private:
  std::size_t total_;
  bool on_terminal_;
  Stopwatch elapsed_;
};

}  // namespace cufft_bench

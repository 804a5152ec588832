// Rows as a table for people, at most 120 columns wide.
#pragma once

#include <map>
#include <span>
#include <string>

#include "bench/rows.hpp"

namespace cufft_bench {

class Table {
 public:
  // `library` is the back end whose speed the others are given relative to.
  Table(std::span<const Case> cases, std::string library);

  [[nodiscard]] std::string heading(const Json& context) const;
  std::string line(const Json& row);

 private:
  std::size_t name_width_ = 0;
  std::string library_;
  std::map<std::string, double> library_times_;
};

}  // namespace cufft_bench

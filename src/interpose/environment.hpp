// fftlab speaks to its modules through variables. scripts/fftlab/interpose/preload.py sets them.
#pragma once

#include <cstdlib>
#include <sstream>
#include <string>
#include <vector>

namespace cufft_bench::interpose {

// Empty where it is not set.
inline std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

// Between its commas.
inline std::vector<std::string> listed_in(const char* name) {
  std::istringstream list(variable(name));
  std::vector<std::string> items;
  for (std::string item; std::getline(list, item, ',');) items.push_back(item);
  return items;
}

}  // namespace cufft_bench::interpose

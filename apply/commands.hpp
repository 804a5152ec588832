// The three commands. Each reads and checks its files before it opens the device, and writes only when all went well.
#pragma once

#include <optional>
#include <string>

#include "apply/engine.hpp"
#include "workloads/filter/plan.hpp"

namespace cufft_bench {

struct ConvolveCall {
  std::string signal;
  std::string filter;
  std::string mode = "same";
  std::string column;
  std::string filter_column;
  int rate = 0;
};

struct FilterCall {
  std::string image;
  Mask mask;
  std::string spectrum;
};

struct PoissonCall {
  std::string right_hand_side;
  bool binary = false;
  std::optional<int> decimals;
};

void apply_convolution(const ConvolveCall& call, const EngineChoice& choice, const std::string& output_path);
void apply_filter(const FilterCall& call, const EngineChoice& choice, const std::string& output_path);
void apply_poisson(const PoissonCall& call, const EngineChoice& choice, const std::string& output_path);

}  // namespace cufft_bench

// What the user asked of accelerate. scripts/fftlab/interpose/accelerate.py puts it into the environment.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace cufft_bench::interpose {

// What a result says of one transform.
struct Chosen {
  unsigned flags = 0;  // onetrip's
  double saved_seconds = 0;
  std::string obstacle;
};

class Options {
 public:
  Options();

  // Throws Declined for a transform that is to stay on cuFFT, on that model of card. Empty without a result.
  [[nodiscard]] std::optional<Chosen> choice_for(const std::string& name, const std::string& model) const;

  bool checks = false;
  bool waits = false;  // a first call, for the compiler and for other threads
  double margin = 0.03;

 private:
  std::vector<std::string> excluded_;
  std::string choice_path_;
  std::string chosen_model_;
  std::map<std::string, Chosen> chosen_;
};

}  // namespace cufft_bench::interpose

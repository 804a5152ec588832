// For the engine, a job with walls as legs: jobs without any, that run in turn. Each walled axis is a leg, and the
// periodic axes together are one. Between legs the data rests in the output, or in the workspace.
//
//   R2C with a way back:   before, DCT-II  |  R2C, between, C2R  |  DCT-III, after
#pragma once

#include "onetrip/fusion/job.hpp"

namespace onetrip {

struct Leg {
  Job job;
  bool follows_direction = true;
  double gain = 1;      // of its result
  bool scales = false;  // by the execution's scale too
};

struct Legs {
  std::vector<Leg> legs;
  Word resting_bytes = 0;
};

Legs legs_of(const Job& job);

}  // namespace onetrip

// Back ends that are deliberately broken, for both devices. None runs by default.
#pragma once

#include <vector>

#include "core/backend.hpp"

namespace cufft_bench {

std::vector<Backend> faulty_backends();

}  // namespace cufft_bench

// The reference of a cosine or sine transform: FFTW's, in the next higher precision.
#pragma once

#include <fftw3.h>

#include "verify/reference.hpp"

namespace cufft_bench {

fftw_r2r_kind fftw_kind_of(Kind kind);

Reference wall_reference(const Problem& problem);

}  // namespace cufft_bench

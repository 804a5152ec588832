#include "verify/chirps.hpp"
#include "verify/every_signal.cuh"
#include "verify/input.hpp"
#include "verify/wall_reference.hpp"
#include "verify/wall_weights.hpp"

namespace cufft_bench {

template void fill_with<Input>(const Problem&, void*, Queue);

Truth transform_truth() { return {fill_with<Input>, transform_reference, find_bad_signal_with<Checksum<Chirps>>}; }

Truth wall_truth() { return {fill_with<Input>, wall_reference, find_bad_signal_with<Checksum<WallWeights>>}; }

}  // namespace cufft_bench

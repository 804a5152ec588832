// Choosing a card, and what the runtime says about it.
#pragma once

#include <cuda_runtime_api.h>

#include <string>
#include <vector>

namespace cufft_bench::cuda {

// Makes that card current. Throws UsageError if it is not there, or the driver or this build cannot serve it.
void select_card(int ordinal);

// Of every card that CUDA shows, by ordinal. It makes no context, so it works on a full card too.
// Throws UsageError with the cause if there is none.
std::vector<cudaDeviceProp> all_cards();

// As nvidia-smi prints it.
std::string uuid_text(const cudaUUID_t& uuid);

// Whether the build has code for the current card.
cudaError_t load_a_kernel();

// "13.0" for 13000.
std::string version_text(int version);

// Of the current card.
int attribute(cudaDeviceAttr which);
cudaDeviceProp properties();
std::size_t free_bytes();

}  // namespace cufft_bench::cuda

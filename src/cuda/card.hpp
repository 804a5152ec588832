// Choosing a card, and what the runtime says about it.
#pragma once

#include <cuda_runtime_api.h>

namespace cufft_bench::cuda {

// Makes that card current. Throws UsageError if it, or a driver, is not there.
void select_card(int ordinal);

// Of the current card.
int attribute(cudaDeviceAttr which);
cudaDeviceProp properties();

}  // namespace cufft_bench::cuda

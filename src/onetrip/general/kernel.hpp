// The general kernel, which nvcc builds ahead. Its argument is a Step.
#pragma once

namespace onetrip::general {

const void* kernel_for(bool doubles);

// It takes TabledArguments.
const void* pointwise_kernel_for(bool doubles);

}  // namespace onetrip::general

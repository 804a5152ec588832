/* The spectra of overlapping frames of a tone, read where they lie. */
#include <cuda_runtime_api.h>
#include <math.h>
#include <onetrip/onetrip.h>
#include <stdio.h>

enum { length = 400, hop = 160, frames = 100, bins = length / 2 + 1, samples = (frames - 1) * hop + length };

int main(void) {
  const onetrip_transform transform = {.kind = ONETRIP_R2C,
                                       .precision = ONETRIP_F32,
                                       .rank = 1,
                                       .axes = {{.length = length, .input_stride = 1, .output_stride = 1}},
                                       .batch_rank = 1,
                                       .batch_axes = {{.length = frames, .input_stride = hop, .output_stride = bins}}};
  onetrip_plan* plan = NULL;
  if (onetrip_plan_transform(&transform, &plan) != ONETRIP_SUCCESS) {
    fprintf(stderr, "cannot plan: %s\n", onetrip_last_error());
    return 1;
  }

  static float tone[samples], spectra[frames][bins][2];
  for (int i = 0; i < samples; ++i) tone[i] = (float)cos(6.283185307179586 * 25 * i / length);
  void *input = NULL, *output = NULL, *workspace = NULL;
  const size_t workspace_bytes = onetrip_workspace_bytes(plan);
  cudaMalloc(&input, sizeof tone);
  cudaMalloc(&output, sizeof spectra);
  cudaMalloc(&workspace, workspace_bytes);
  cudaMemcpy(input, tone, sizeof tone, cudaMemcpyHostToDevice);

  if (onetrip_execute(plan, input, output, ONETRIP_FORWARD, 2.0 / length, workspace, workspace_bytes, NULL)) {
    fprintf(stderr, "cannot execute: %s\n", onetrip_last_error());
    return 1;
  }
  if (cudaMemcpy(spectra, output, sizeof spectra, cudaMemcpyDeviceToHost) != cudaSuccess) return 1;
  printf("amplitude at bin 25: %.3f\n", hypot(spectra[frames - 1][25][0], spectra[frames - 1][25][1]));

  onetrip_destroy(plan);
  cudaFree(input);
  cudaFree(output);
  cudaFree(workspace);
  return 0;
}

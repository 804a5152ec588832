/* A fusion: from 16-bit samples to the magnitudes of their windowed frames' spectra, with nothing stored between. */
#include <cuda_runtime_api.h>
#include <math.h>
#include <onetrip/onetrip.h>
#include <stdio.h>

enum { length = 400, hop = 160, frames = 100, bins = length / 2 + 1, samples = (frames - 1) * hop + length };
enum { audio, window, magnitudes, array_count };

/* How far each array moves from point to point, and from frame to frame. All frames share the window. */
static const onetrip_array arrays[array_count] = {
    [audio] = {.element = ONETRIP_INT16, .offset = {.steps = {1}, .batch_steps = {hop}}},
    [window] = {.element = ONETRIP_FLOAT32, .offset = {.steps = {1}, .batch_steps = {0}}},
    [magnitudes] = {.element = ONETRIP_FLOAT32, .offset = {.steps = {1}, .batch_steps = {bins}}}};

static const onetrip_operation operations[] = {
    [0] = {.code = ONETRIP_LOAD, .number = audio},
    [1] = {.code = ONETRIP_LOAD, .number = window},
    [2] = {.code = ONETRIP_MULTIPLY, .operands = {0, 1}},
    [3] = {.code = ONETRIP_TRANSFORM, .operands = {2}},
    [4] = {.code = ONETRIP_MAGNITUDE, .operands = {3}},
    [5] = {.code = ONETRIP_STORE, .operands = {4}, .number = magnitudes},
};

static void* on_card(const void* data, size_t bytes) {
  void* copy = NULL;
  cudaMalloc(&copy, bytes);
  if (data != NULL) cudaMemcpy(copy, data, bytes, cudaMemcpyHostToDevice);
  return copy;
}

int main(void) {
  const onetrip_fusion fusion = {operations, sizeof operations / sizeof *operations, arrays, array_count};
  const onetrip_description description = {.size = sizeof description,
                                           .transform = {.kind = ONETRIP_R2C,
                                                         .precision = ONETRIP_F32,
                                                         .rank = 1,
                                                         .axes = {{.length = length}},
                                                         .batch_rank = 1,
                                                         .batch_axes = {{.length = frames}}},
                                           .fusion = &fusion};
  onetrip_plan* plan = NULL;
  if (onetrip_plan_described(&description, &plan) != ONETRIP_SUCCESS) {
    fprintf(stderr, "cannot plan: %s\n", onetrip_last_error());
    return 1;
  }

  const double step = 6.283185307179586 / length, loudest = 32767;
  static int16_t tone[samples];
  static float hann[length], result[frames][bins];
  for (int i = 0; i < samples; ++i) tone[i] = (int16_t)lround(loudest * cos(25 * i * step));
  for (int i = 0; i < length; ++i) hann[i] = (float)(0.5 - 0.5 * cos(i * step));
  void* const pointers[] = {on_card(tone, sizeof tone), on_card(hann, sizeof hann), on_card(NULL, sizeof result)};
  const size_t workspace_bytes = onetrip_workspace_bytes(plan);
  void* const workspace = on_card(NULL, workspace_bytes);

  const double scale = 4 / (length * loudest);
  if (onetrip_execute_fusion(plan, pointers, NULL, ONETRIP_FORWARD, scale, workspace, workspace_bytes, NULL)) {
    fprintf(stderr, "cannot execute: %s\n", onetrip_last_error());
    return 1;
  }
  if (cudaMemcpy(result, pointers[magnitudes], sizeof result, cudaMemcpyDeviceToHost) != cudaSuccess) return 1;
  printf("amplitude at bin 25: %.3f\n", result[frames - 1][25]);

  onetrip_destroy(plan);
  for (int i = 0; i < array_count; ++i) cudaFree(pointers[i]);
  cudaFree(workspace);
  return 0;
}

/* Finds a plane wave in the spectrum of a 3-D field, and transforms it back, all in place. */
#include <cuda_runtime_api.h>
#include <math.h>
#include <onetrip/onetrip.h>
#include <stdio.h>
#include <stdlib.h>

enum { nx = 20, ny = 36, nz = 50, bins = nz / 2 + 1 };

static void check(onetrip_status status) {
  if (status == ONETRIP_SUCCESS) return;
  fprintf(stderr, "onetrip failed: %s\n", onetrip_last_error());
  exit(1);
}

static void copy(void* to, const void* from, size_t bytes) {
  if (cudaMemcpy(to, from, bytes, cudaMemcpyDefault) != cudaSuccess) exit(1);
}

static onetrip_plan* plan_of(onetrip_kind kind) {
  const int64_t lengths[] = {nx, ny, nz};
  onetrip_transform transform;
  onetrip_plan* plan = NULL;
  check(onetrip_describe_dense(kind, ONETRIP_F64, ONETRIP_IN_PLACE, 3, lengths, 1, &transform));
  check(onetrip_plan_transform(&transform, &plan));
  return plan;
}

int main(void) {
  onetrip_plan* forward = plan_of(ONETRIP_R2C);
  onetrip_plan* inverse = plan_of(ONETRIP_C2R);
  size_t bytes = onetrip_workspace_bytes(forward);
  if (onetrip_workspace_bytes(inverse) > bytes) bytes = onetrip_workspace_bytes(inverse);

  static double field[nx][ny][2 * bins], spectrum[nx][ny][bins][2], returned[nx][ny][2 * bins];
  for (int x = 0; x < nx; ++x)
    for (int y = 0; y < ny; ++y)
      for (int z = 0; z < nz; ++z)
        field[x][y][z] = cos(6.283185307179586 * (3.0 * x / nx + 5.0 * y / ny + 7.0 * z / nz));
  void *data = NULL, *workspace = NULL;
  cudaMalloc(&data, sizeof field);
  cudaMalloc(&workspace, bytes);

  copy(data, field, sizeof field);
  check(onetrip_execute(forward, data, data, ONETRIP_FORWARD, 1.0 / (nx * ny * nz), workspace, bytes, NULL));
  copy(spectrum, data, sizeof spectrum);
  check(onetrip_execute(inverse, data, data, ONETRIP_INVERSE, 1, workspace, bytes, NULL));
  copy(returned, data, sizeof returned);

  printf("amplitude at bin (3, 5, 7): %.3f\n", 2 * hypot(spectrum[3][5][7][0], spectrum[3][5][7][1]));
  double error = 0;
  for (int x = 0; x < nx; ++x)
    for (int y = 0; y < ny; ++y)
      for (int z = 0; z < nz; ++z) error += fabs(returned[x][y][z] - field[x][y][z]);

  onetrip_destroy(forward);
  onetrip_destroy(inverse);
  cudaFree(data);
  cudaFree(workspace);
  return error < 1e-9 ? 0 : 1;
}

/* A plug-in of interface version 1, which every later release must load. Never change this folder.
 * It is the direct DFT, and reads every field of a problem, so that a change of their meaning gives wrong results. */
#include <complex.h>
#include <math.h>
#include <stdlib.h>

#include "cufft_bench/plugin.h"

enum { max_length = 128 };

typedef struct state {
  cufft_bench_problem problem;
  int64_t length;
  double complex values[]; /* of the whole batch's input, since the output may replace it */
} state;

static void position_of(const cufft_bench_axis* axes, int rank, int64_t number, int64_t* position) {
  for (int axis = rank - 1; axis >= 0; --axis) {
    position[axis] = number % axes[axis].length;
    number /= axes[axis].length;
  }
}

static int64_t offset_along(const cufft_bench_axis* axes, int rank, const int64_t* position, int in_output) {
  int64_t offset = 0;
  for (int axis = 0; axis < rank; ++axis) {
    offset += position[axis] * (in_output ? axes[axis].output_stride : axes[axis].input_stride);
  }
  return offset;
}

static int64_t offset_of(const state* plan, int64_t signal, const int64_t* position, int in_output) {
  const cufft_bench_problem* problem = &plan->problem;
  int64_t place[3];
  position_of(problem->batch_axes, problem->batch_rank, signal, place);
  const int64_t start = problem->contiguous && problem->kind == CUFFT_BENCH_C2C
                            ? signal * plan->length
                            : offset_along(problem->batch_axes, problem->batch_rank, place, in_output);
  return start + offset_along(problem->axes, problem->rank, position, in_output);
}

static double load(const state* plan, const void* data, int64_t scalar) {
  return plan->problem.precision == CUFFT_BENCH_F32 ? ((const float*)data)[scalar] : ((const double*)data)[scalar];
}

static void store(const state* plan, void* data, int64_t scalar, double value) {
  if (plan->problem.precision == CUFFT_BENCH_F32) {
    ((float*)data)[scalar] = (float)value;
  } else {
    ((double*)data)[scalar] = value;
  }
}

static int is_in_stored_half(const cufft_bench_problem* problem, const int64_t* position) {
  return position[problem->rank - 1] <= problem->axes[problem->rank - 1].length / 2;
}

static double complex read_point(const state* plan, const void* input, int64_t signal, int64_t point) {
  const cufft_bench_problem* problem = &plan->problem;
  int64_t position[3];
  position_of(problem->axes, problem->rank, point, position);
  const int mirrored = problem->kind == CUFFT_BENCH_C2R && !is_in_stored_half(problem, position);
  for (int axis = 0; mirrored && axis < problem->rank; ++axis) {
    position[axis] = (problem->axes[axis].length - position[axis]) % problem->axes[axis].length;
  }
  const int64_t offset = offset_of(plan, signal, position, 0);
  if (problem->kind == CUFFT_BENCH_R2C) return load(plan, input, offset);
  return load(plan, input, 2 * offset) + (mirrored ? -I : I) * load(plan, input, 2 * offset + 1);
}

static void write_point(const state* plan, void* output, int64_t signal, int64_t point) {
  const cufft_bench_problem* problem = &plan->problem;
  int64_t bin[3];
  position_of(problem->axes, problem->rank, point, bin);
  if (problem->kind == CUFFT_BENCH_R2C && !is_in_stored_half(problem, bin)) return;

  double complex sum = 0;
  for (int64_t term = 0; term < plan->length; ++term) {
    int64_t position[3];
    position_of(problem->axes, problem->rank, term, position);
    int64_t phase = 0;
    for (int axis = 0; axis < problem->rank; ++axis) {
      phase += position[axis] * bin[axis] * (plan->length / problem->axes[axis].length);
    }
    const double angle = problem->sign * 2 * acos(-1) * (double)(phase % plan->length) / (double)plan->length;
    sum += plan->values[signal * plan->length + term] * cexp(I * angle);
  }
  const int64_t offset = offset_of(plan, signal, bin, 1);
  if (problem->kind == CUFFT_BENCH_C2R) {
    store(plan, output, offset, creal(sum));
  } else {
    store(plan, output, 2 * offset, creal(sum));
    store(plan, output, 2 * offset + 1, cimag(sum));
  }
}

static cufft_bench_status make_plan(const cufft_bench_problem* problem, cufft_bench_plan* plan, const char** reason) {
  int64_t length = 1;
  for (int axis = 0; axis < problem->rank; ++axis) length *= problem->axes[axis].length;
  if (problem->precision == CUFFT_BENCH_F16) *reason = "no f16";
  if (problem->precision == CUFFT_BENCH_BF16) *reason = "no bf16";
  if (*reason != NULL) return CUFFT_BENCH_UNSUPPORTED;
  *reason = "too long";
  if (length > max_length) return CUFFT_BENCH_OUT_OF_MEMORY;

  plan->workspace_bytes = (size_t)(length * problem->signals) * sizeof(double complex);
  plan->route = problem->in_place ? "direct, in place" : "direct";
  state* made = malloc(sizeof(state) + plan->workspace_bytes);
  if (made == NULL) return CUFFT_BENCH_OUT_OF_MEMORY;
  made->problem = *problem;
  made->length = length;
  plan->state = made;
  return CUFFT_BENCH_OK;
}

static cufft_bench_status execute(void* opaque, const void* input, void* output, struct CUstream_st* stream,
                                  const char** reason) {
  state* plan = opaque;
  *reason = "the call does not match the plan";
  if (stream != NULL || plan->problem.in_place != (input == output)) return CUFFT_BENCH_FAILED;
  const int64_t points = plan->length * plan->problem.signals;
  for (int64_t at = 0; at < points; ++at)
    plan->values[at] = read_point(plan, input, at / plan->length, at % plan->length);
  for (int64_t at = 0; at < points; ++at) write_point(plan, output, at / plan->length, at % plan->length);
  return CUFFT_BENCH_OK;
}

const cufft_bench_plugin* cufft_bench_get_plugin(void) {
  static const cufft_bench_backend backends[] = {
      {"Direct-1.0", "frozen", CUFFT_BENCH_CPU,
       "C2C,R2C,C2R,C2C_2D,R2C_2D,C2R_2D,C2C_3D,R2C_3D,C2R_3D,Convolve,Filter2D,Poisson2D", make_plan, execute, free},
      {"direct-c2c", NULL, CUFFT_BENCH_CPU, NULL, make_plan, execute, free}};
  static const cufft_bench_plugin plugin = {CUFFT_BENCH_PLUGIN_VERSION, 2, backends};
  return &plugin;
}

/* What a plug-in of cufft_bench provides. This header is C99, needs no CUDA header, and has nothing to link.
 *
 * A plug-in is a shared library that defines cufft_bench_get_plugin(). cufft_bench makes every call from one thread,
 * and may hold several plans at once. A plug-in built for one version of this interface loads in every later release.
 */
#ifndef CUFFT_BENCH_PLUGIN_H
#define CUFFT_BENCH_PLUGIN_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define CUFFT_BENCH_PLUGIN_VERSION 1

typedef enum cufft_bench_status {
  CUFFT_BENCH_OK = 0,
  CUFFT_BENCH_UNSUPPORTED = 1,   /* the case is skipped */
  CUFFT_BENCH_OUT_OF_MEMORY = 2, /* the case is skipped */
  CUFFT_BENCH_FAILED = 3         /* the case fails, and the run with it */
} cufft_bench_status;

/* Where a back end's input and output are. */
typedef enum cufft_bench_device { CUFFT_BENCH_CUDA = 0, CUFFT_BENCH_CPU = 1 } cufft_bench_device;

/* A complex number is its real part and then its imaginary part. Where a real side has N points along the last axis,
 * the complex side has N / 2 + 1. */
typedef enum cufft_bench_kind { CUFFT_BENCH_C2C = 0, CUFFT_BENCH_R2C = 1, CUFFT_BENCH_C2R = 2 } cufft_bench_kind;

typedef enum cufft_bench_precision {
  CUFFT_BENCH_F32 = 0,
  CUFFT_BENCH_F64 = 1,
  CUFFT_BENCH_F16 = 2,
  CUFFT_BENCH_BF16 = 3
} cufft_bench_precision;

/* Each stride counts the elements of its own side, real or complex. */
typedef struct cufft_bench_axis {
  int64_t length;
  int64_t input_stride;
  int64_t output_stride;
} cufft_bench_axis;

/* A batch of transforms, none of them normalised. A signal is the data of one. */
typedef struct cufft_bench_problem {
  cufft_bench_kind kind;
  cufft_bench_precision precision;
  int sign;       /* of the exponent: -1 is forward, and +1 inverse */
  int in_place;   /* the output is where the input is */
  int contiguous; /* the signals follow one another in row-major order, and neither side has any gap or padding */
  int64_t signals;

  int rank;
  cufft_bench_axis axes[3]; /* those that are transformed, outermost first. The lengths are the real side's */
  int batch_rank;           /* 0 for one signal */
  cufft_bench_axis batch_axes[3];
} cufft_bench_problem;

/* It comes filled with zeros. */
typedef struct cufft_bench_plan {
  void* state;            /* whatever execute() needs */
  size_t workspace_bytes; /* optional: the scratch memory that the plan allocated */
  const char* route;      /* optional: which kernels it chose, for people to read */
} cufft_bench_plan;

/* A cudaStream_t, or a CUstream. */
struct CUstream_st;

/* With any status but CUFFT_BENCH_OK, point `*reason` at the cause. That text and a route are copied on return. */
typedef struct cufft_bench_backend {
  const char* name;    /* a letter, then up to 63 letters, digits and characters of "-_." */
  const char* version; /* optional: any text, which results record */
  cufft_bench_device device;
  /* As --families takes them, such as "C2C,R2C,C2C_2D". Null is "C2C". plan() is asked for no other transform. */
  const char* families;

  /* Declines the problem, or allocates all that it takes. The card's primary context is current.
   * `problem` lives only for this call. */
  cufft_bench_status (*plan)(const cufft_bench_problem* problem, cufft_bench_plan* plan, const char** reason);

  /* Transforms the whole batch. The buffers are aligned to 256 bytes, and may differ from call to call. Out of place,
   * only C2R and an R2C with a stride above 1 along its last axis may overwrite their input.
   * On a GPU it only enqueues on `stream`: it may be captured into a graph, so it must not allocate or wait.
   * On the CPU `stream` is null. */
  cufft_bench_status (*execute)(void* state, const void* input, void* output, struct CUstream_st* stream,
                                const char** reason);

  /* Optional. Called once for each plan that succeeded. */
  void (*destroy)(void* state);
} cufft_bench_backend;

typedef struct cufft_bench_plugin {
  int interface_version; /* CUFFT_BENCH_PLUGIN_VERSION. It is the first field in every version */
  int backend_count;
  const cufft_bench_backend* backends;
} cufft_bench_plugin;

/* Returns data that lives as long as the library. Cases are listed where there is no GPU, so it must not need one. */
__attribute__((visibility("default"))) const cufft_bench_plugin* cufft_bench_get_plugin(void);

#ifdef __cplusplus
}
#endif

#endif

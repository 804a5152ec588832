/* onetrip: FFTs for NVIDIA GPUs that aim at one trip through DRAM. This header is C99, and needs no CUDA header.
 *
 * No transform is normalised. Every function may be called from any thread. None throws or aborts: a failure is a
 * status, and onetrip_last_error() has its cause. */
#ifndef ONETRIP_ONETRIP_H
#define ONETRIP_ONETRIP_H

#include <stddef.h>
#include <stdint.h>

#include "operations.h"

#ifdef __cplusplus
extern "C" {
#endif

#define ONETRIP_MAX_RANK 3
#define ONETRIP_MAX_BATCH_RANK 4
/* Of a fusion. Each load or store is one access, and each index of its array is one more. */
#define ONETRIP_MAX_OPERATIONS 48
#define ONETRIP_MAX_ACCESSES 20
#define ONETRIP_MAX_INDICES 6

typedef enum onetrip_status {
  ONETRIP_SUCCESS = 0,
  ONETRIP_INVALID_ARGUMENT = 1,
  ONETRIP_UNSUPPORTED = 2, /* a valid request that is past a limit, or to compile without NVRTC */
  ONETRIP_OUT_OF_MEMORY = 3,
  ONETRIP_CUDA_ERROR = 4,
  ONETRIP_INTERNAL_ERROR = 5
} onetrip_status;

/* A real transform of N points along its last axis has N / 2 + 1 bins there. An R2R is real on both sides, and
 * has cosines or sines along every axis. */
typedef enum onetrip_kind { ONETRIP_C2C = 0, ONETRIP_R2C = 1, ONETRIP_C2R = 2, ONETRIP_R2R = 3 } onetrip_kind;

/* What an axis is transformed to. The cosine and sine transforms are FFTW's, and SciPy's with no norm. They ignore an
 * execution's direction: types 2 and 3 undo each other, and the others themselves. */
typedef enum onetrip_basis {
  ONETRIP_FOURIER,
  ONETRIP_DCT1,
  ONETRIP_DCT2,
  ONETRIP_DCT3,
  ONETRIP_DCT4,
  ONETRIP_DST1,
  ONETRIP_DST2,
  ONETRIP_DST3,
  ONETRIP_DST4
} onetrip_basis;

/* Of the data in memory. The two 16-bit types are computed in f32. */
typedef enum onetrip_precision {
  ONETRIP_F32 = 0,
  ONETRIP_F64 = 1,
  ONETRIP_F16 = 2,
  ONETRIP_BF16 = 3
} onetrip_precision;

/* The sign of the exponent. The usual R2C is forward, and the usual C2R inverse. */
typedef enum onetrip_direction { ONETRIP_FORWARD = -1, ONETRIP_INVERSE = 1 } onetrip_direction;

enum onetrip_flags {
  ONETRIP_IN_PLACE = 1,       /* every execution has its output where its input is */
  ONETRIP_MEASURE = 2,        /* time the few likeliest routes on the card, and remember the winner in the cache */
  ONETRIP_PLAIN = 4,          /* use only what every card has: no clusters, and 64 KiB of shared memory */
  ONETRIP_ORDINARY_EDGES = 8, /* a captured execution adds no programmatic edge to its graph */
  ONETRIP_AT_ONCE = 16,       /* neither search nor compile: take the fastest kernels if ready, else the general one */
  ONETRIP_GENERAL = 32        /* take the general kernel, which is built in and does any transform */
};

/* Strides count the elements of their own side, real or complex, and may be negative. The input's may be zero. */
typedef struct onetrip_axis {
  int64_t length;
  int64_t input_stride;
  int64_t output_stride;
} onetrip_axis;

typedef struct onetrip_transform {
  onetrip_kind kind;
  onetrip_precision precision;
  unsigned flags;
  int rank;
  onetrip_axis axes[ONETRIP_MAX_RANK]; /* those that are transformed. The lengths are the real side's */
  int batch_rank;
  onetrip_axis batch_axes[ONETRIP_MAX_BATCH_RANK];
} onetrip_transform;

/* Each signal is padded with zeros to the transform's length, transformed, multiplied by a spectrum, and transformed
 * back. The output has `output_length` points of that, from the point `skipped` on. */
typedef struct onetrip_filtering {
  int64_t input_length;
  int64_t skipped;
  int64_t output_length;
  /* In bins, for each batch axis. Signals share a spectrum along an axis whose stride is 0. */
  int64_t spectrum_strides[ONETRIP_MAX_BATCH_RANK];
} onetrip_filtering;

/* A whole number at each point or bin: `start`, plus each of its coordinates times that axis's step. */
typedef struct onetrip_form {
  int64_t start;
  int64_t steps[ONETRIP_MAX_RANK];
  int64_t batch_steps[ONETRIP_MAX_BATCH_RANK];
} onetrip_form;

/* A position along one axis of an array, which may fall outside it. That gives shifts, crops and padding. */
typedef struct onetrip_index {
  onetrip_form position;
  onetrip_boundary boundary;
  int64_t length;
  int64_t stride;
  /* If not 0, the boundary is that of an axis of so many elements, of which only the first `length` exist. */
  int64_t period;
} onetrip_index;

/* An element lies at `offset`, plus each index times its stride. A step of 0 broadcasts. */
typedef struct onetrip_array {
  onetrip_element element;
  int is_complex;
  onetrip_form offset;
  int index_count;
  onetrip_index indices[ONETRIP_MAX_INDICES];
} onetrip_array;

typedef struct onetrip_operation {
  onetrip_opcode code;
  int operands[3]; /* the places of earlier operations in the list */
  int number;
  double constant;
} onetrip_operation;

/* Work on each point and bin, with a transform in it, or a transform and its way back, or neither. Nothing is stored
 * before the first transform. The description's transform gives the kind and the lengths, and its strides are 0. */
typedef struct onetrip_fusion {
  const onetrip_operation* operations;
  int operation_count;
  const onetrip_array* arrays;
  int array_count;
} onetrip_fusion;

/* All that a plan can be made from. Set `size`, and leave what does not apply zero. */
typedef struct onetrip_description {
  size_t size; /* sizeof(onetrip_description) */
  onetrip_transform transform;
  const int64_t* input_lengths; /* as in onetrip_plan_padded */
  const double* taps;           /* these three as in onetrip_plan_convolution */
  int64_t tap_count;
  int64_t skipped;
  const onetrip_filtering* filtering; /* as in onetrip_plan_filtering. It excludes the four above */
  const onetrip_fusion* fusion;       /* it excludes the five above */
  /* Of each axis. The last one of an R2C or a C2R is ONETRIP_FOURIER. Any other excludes taps and a filtering. */
  onetrip_basis bases[ONETRIP_MAX_RANK];
  int orthogonalize; /* if not 0, cosine and sine transforms weigh their ends as SciPy's argument of that name does */
} onetrip_description;

/* It never changes, so any number of threads and streams may execute it at once, each with its own workspace. */
typedef struct onetrip_plan onetrip_plan;

/* A cudaStream_t, or a CUstream. */
struct CUstream_st;

/* Describes `batch` dense arrays that follow each other, each in C's order with the `rank` given `lengths`. Those are
 * the real side's. With ONETRIP_IN_PLACE, each row of an R2C's or a C2R's N reals is padded to 2 * (N / 2 + 1). */
onetrip_status onetrip_describe_dense(onetrip_kind kind, onetrip_precision precision, unsigned flags, int rank,
                                      const int64_t* lengths, int64_t batch, onetrip_transform* transform);

/* Plans for the calling thread's current device. Without ONETRIP_AT_ONCE or ONETRIP_GENERAL it may compile kernels,
 * which takes seconds the first time. The next four functions are its short forms. */
onetrip_status onetrip_plan_described(const onetrip_description* description, onetrip_plan** plan);

onetrip_status onetrip_plan_transform(const onetrip_transform* transform, onetrip_plan** plan);

/* The same for an input that has only `input_lengths` elements along its axes: points, or the bins of a C2R. The rest
 * count as zero. In place, it must be a C2C. */
onetrip_status onetrip_plan_padded(const onetrip_transform* transform, const int64_t* input_lengths,
                                   onetrip_plan** plan);

/* Plans the circular convolution of every signal of a 1-D C2C `transform` with one filter. `taps` is host memory with
 * `tap_count` pairs of a real and an imaginary part, at most a signal's length. The first `skipped` points of each
 * result are dropped, and the next is stored at its start: overlap-save skips tap_count - 1. */
onetrip_status onetrip_plan_convolution(const onetrip_transform* transform, const double* taps, int64_t tap_count,
                                        int64_t skipped, onetrip_plan** plan);

/* Plans convolutions whose filters come with each execution. `transform` has rank 1. It is C2C for complex
 * signals, and R2C for signals that are real on both sides. */
onetrip_status onetrip_plan_filtering(const onetrip_transform* transform, const onetrip_filtering* filtering,
                                      onetrip_plan** plan);

/* 0 for a plan that has the general kernel through ONETRIP_AT_ONCE or for lack of NVRTC, and otherwise 1. */
int onetrip_is_final(const onetrip_plan* plan);

/* Never waits for the compiler. Sets `faster` to a new plan with the fastest kernels if they are ready, and otherwise
 * to null, as it does for a final plan. It starts compiling them in the background once plans like this one have run
 * for long enough to repay that, or at once if `awaited` is not 0. If that fails, so does this, and `plan` still works.
 */
onetrip_status onetrip_plan_faster(const onetrip_plan* plan, int awaited, onetrip_plan** faster);

/* Counts towards that as one execution does, for a caller that does the work in another way until then. */
void onetrip_note_use(const onetrip_plan* plan);

/* It does not wait: executions that are enqueued still run. A graph that captured one must not be launched again. Null
 * is allowed. */
void onetrip_destroy(onetrip_plan* plan);

/* Of a null plan, these four are 0, 0, -1 and "". */
size_t onetrip_workspace_bytes(const onetrip_plan* plan);
/* The card's memory that the plan owns. */
size_t onetrip_table_bytes(const onetrip_plan* plan);
int onetrip_device(const onetrip_plan* plan);
/* Which kernels the plan runs, for people to read. It lives as long as the plan. */
const char* onetrip_route(const onetrip_plan* plan);

/* Enqueues the transform on `stream`, with each result times `scale`. It neither allocates nor waits, so it can be
 * captured into a graph. The pointers need their element's alignment, and the workspace that of 16 bytes. Out of place,
 * the input is only read. A convolution takes only ONETRIP_FORWARD. */
onetrip_status onetrip_execute(const onetrip_plan* plan, const void* input, void* output, onetrip_direction direction,
                               double scale, void* workspace, size_t workspace_bytes, struct CUstream_st* stream);

/* The same for a filtering. `spectra` is device memory with each filter's forward transform, bin next to bin: all N,
 * or N / 2 + 1 for real signals. They are f64 in an f64 plan, and otherwise f32. A scale of 1 / N normalises. */
onetrip_status onetrip_execute_filtering(const onetrip_plan* plan, const void* input, void* output, const void* spectra,
                                         double scale, void* workspace, size_t workspace_bytes,
                                         struct CUstream_st* stream);

/* The same for a fusion, with a pointer for each of its arrays. `direction` is the first transform's, and `scale`
 * multiplies the last one's result. An array that is stored to must overlap no other. */
onetrip_status onetrip_execute_fusion(const onetrip_plan* plan, void* const* arrays, const double* scalars,
                                      onetrip_direction direction, double scale, void* workspace,
                                      size_t workspace_bytes, struct CUstream_st* stream);

/* Sets `capture` to a number for the graph that `stream` is being captured into, or to 0 if there is none. */
onetrip_status onetrip_watch_capture(struct CUstream_st* stream, uint64_t* capture);

/* 1 until that graph and its instances have been destroyed and have ended. What its kernels use must last so long. */
int onetrip_graph_lives(uint64_t capture);

/* Compiles the kernels of those plans into the cache, on all cores. `card` is null for the current device. A name such
 * as "h100" or "a100" needs no GPU. */
onetrip_status onetrip_precompile_described(const onetrip_description* descriptions, size_t count, const char* card);

/* Its short form, for transforms, and for convolutions that skip nothing. */
onetrip_status onetrip_precompile(const onetrip_transform* transforms, size_t transform_count,
                                  const onetrip_transform* convolutions, size_t convolution_count, const char* card);

/* The cause of the calling thread's last failure. It lives until that thread's next one. */
const char* onetrip_last_error(void);

const char* onetrip_version(void);

#ifdef __cplusplus
}
#endif

#endif

// The kernels that are built ahead, for dense powers of two, as their planner sees them. Each design's file lists its
// own.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "fftmath/schedule.hpp"
#include "onetrip/planner/transform.hpp"

namespace onetrip::powers {

enum class Design : std::uint8_t { rows, pass, cluster, fused, image, real, convolve };

// The part of a transform that a kernel does.
enum class Part : std::uint8_t {
  whole,
  first,  // a first pass, which cannot work in place
  later,  // a later pass, the last or not
  last
};

// Finished tiles of one group, for each pass of a fused kernel. Alone in its sector, since blocks poll it.
struct alignas(32) GroupProgress {
  unsigned first_pass;
  unsigned second_pass;
};

// The one parameter of every kernel.
struct KernelArguments {
  const void* input = nullptr;
  void* output = nullptr;
  std::int64_t points = 0;  // complex ones, of the whole batch
  int log2_length = 0;      // of the whole transform
  int log2_done = 0;        // of the spectra that earlier launches have built
  int log2_middle = 0;      // for a first pass, see first_pass_row
  // -1 conjugates. At a transform's two ends, that makes the forward one the inverse.
  float input_sign = 1;
  float output_sign = 1;
  // Of the last store. A kernel reads it late, so it lies in the 64 bytes of constants that the first load fetches.
  float scale_f32 = 1;
  double scale = 1;
  // The bits of a column's number that count bins along the axis of a later pass. In 2-D, those of a row do not.
  int twist_mask = -1;

  // The complex points from one signal to the next: on the real side of a real transform, and in a convolution.
  int signal_pitch = 0;
  const void* spectrum = nullptr;

  // Where tiles follow one another in the input, a block fetches one into L2 for the block so many later, if not 0.
  int prefetch_bytes = 0;
  unsigned prefetch_lead = 0;

  // For fused kernels. The counters are zero at the start.
  Schedule schedule;
  unsigned* next_ticket = nullptr;
  GroupProgress* progress = nullptr;
  void* ring = nullptr;
};

struct Kernel {
  void (*function)(KernelArguments) = nullptr;
  Design design = Design::rows;
  Part part = Part::whole;
  Kind kind = Kind::c2c;
  Precision precision = Precision::f32;
  // Its time over a copy's on data far larger than L2: the mean of an H100 and an H200.
  // Those for 2-D are from an H100.
  double cost = 1;

  int length = 0;              // the factor by which it lengthens spectra
  int second_length = 1;       // the share of that which falls to the second of two tiles
  int columns = 1;             // neighbouring columns of the data that must exist for it
  bool reorders_rows = false;  // it heeds log2_middle
  int image_width = 0;         // if it does a whole 2-D transform
  int tile_points = 0;
  int threads = 0;
  int shared_bytes = 0;
  int cluster_blocks = 1;

  [[nodiscard]] int tile_bytes() const { return tile_points * (precision == Precision::f64 ? 16 : 8); }
};

// For example "cluster 128*512x1/4096e32": lengths, columns, and the points of a block and of a thread.
std::string describe(const Kernel& kernel);

std::vector<Kernel> row_kernels();
std::vector<Kernel> pass_kernels();
std::vector<Kernel> cluster_kernels();
std::vector<Kernel> fused_kernels();
std::vector<Kernel> image_kernels();
std::vector<Kernel> real_kernels();
std::vector<Kernel> convolve_kernels();

// All of the above.
const std::vector<Kernel>& built_kernels();

}  // namespace onetrip::powers

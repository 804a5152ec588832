// The text of --help.
#pragma once

#include <string_view>

namespace cufft_bench {

inline constexpr std::string_view help_text = R"(Usage: cufft_bench [FLAG]...
Times and verifies FFTs, each as a case named FAMILY/SIZE/batch:B/PRECISION/DIRECTION/PLACEMENT/BACKEND.

Cases (each flag replaces one axis of the sweep)
  --device=0                a CUDA ordinal, or cpu
  --families=C2C,R2C        C2C (the default), R2C, C2R; the workloads Convolve, Filter2D, Poisson2D, Shift2D
  --sizes=1000,2^20,64x32   lengths and shapes, whose last axis is contiguous. A shape selects C2C_2D, R2C_3D and so on.
                            256..4096 is every power of two between, and 64x64..512x512 doubles. Default: 2..2^24
  --sweep=smooth            instead of --sizes: powers   every power of two to 2^27
                                                smooth   lengths to 65536 with no factor above 7, 5% apart
                                                awkward  primes, and the neighbours of powers of two
                                                images   common image and volume shapes
                                                quick    five sizes, in batches up to 64 MiB
                                                applications  whole cases from audio, radio, imaging and physics
  --axes=0,1                the axes of each size that are transformed, from the left. The others are batches
  --batches=1,64            batch counts. Default: 1, 16, 256, 4096 below 1 GiB, and the batch for 1 GiB
  --bytes=1GiB              instead of --batches: the largest batch whose input fits
  --backends=cufft,tuned    cufft, radix2 and tuned by default; driver, tuned_plain; vkfft if built.
                            On the CPU: fftw, radix2. For Shift2D: linear, pitched, texture, serial
  --ptx=FILE                your own kernels for the back end driver
  --precisions=f32,f64      or f16, bf16. The first value is the default, here and in the next three
  --directions=fwd,inv
  --placements=out,in       out of place, in place
  --layouts=contiguous,interleaved,pitched,stride4_dist8192
                            or pitch1100 for any row pitch, and interleaved_to_contiguous for two sides that differ
  --cases=FILE              instead of the axes above: one case a line, as in C2C/2048/batch:64/f32/fwd/out

Method
  --timing=device           device  one execution between CUDA events, without the host's launch delay
                            graph   up to 100 executions in a CUDA graph, per execution
                            stream  up to 100 launches back to back and one wait, per execution
                            host    one execution as a caller who waits for it sees it
  --cache=hot               cold empties L2 before each sample (with device and host timing)
  --energy                  also joules per transform, from NVML; about a second more for each case
  --whole_cost              also the first plan and execution in a fresh process, and the time with transfers

For other programs
  --list_devices            print the cards as a JSON list, and stop
  --progress=FILE           write a line of JSON as each case starts and ends

Google Benchmark's flags keep their meaning. The most useful:
  --benchmark_filter=REGEX  unanchored: C2C/16 also matches 16384, and C2C/16/ does not
  --benchmark_list_tests    print the names and stop; needs no GPU
  --benchmark_out=FILE      write JSON, which `fftlab plot` reads
  --benchmark_min_time=0.1s sample for longer than the default 25 ms
  --benchmark_repetitions=5

Examples
  cufft_bench --benchmark_filter=C2C/2048
  cufft_bench --sizes=2..2^27 --bytes=1GiB --backends=cufft,tuned --benchmark_out=throughput.json
  cufft_bench --sizes=2048..16384 --batches=1 --timing=graph
  cufft_bench --families=R2C --sizes=1080x1920 --batches=8 --placements=in --whole_cost
  cufft_bench --device=cpu --sizes=1000,1024 --precisions=f64

Exit status: 0 measured; 1 a case was wrong or failed, none could run, or the file could not be written;
2 a bad call or no usable device; 128 + signal when interrupted.
)";

}  // namespace cufft_bench

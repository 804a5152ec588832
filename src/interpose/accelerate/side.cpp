#include "interpose/accelerate/side.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "interpose/accelerate/jobs.hpp"
#include "interpose/decode.hpp"

asm(".pushsection .rodata\n"
    ".balign 16\n"
    ".local jobs_image\n"
    "jobs_image: .incbin \"" JOBS_IMAGE_FILE
    "\"\n"
    ".popsection");
extern "C" [[gnu::visibility("hidden")]] const char jobs_image[];

namespace cufft_bench::interpose {
namespace {

constexpr std::int64_t block_threads = 128;
constexpr std::int64_t max_blocks = 1024;

// A library, unlike a module, runs in whichever context a stream has.
CUkernel kernel_named(const char* name) {
  static const CUlibrary library = [] {
    CUlibrary loaded = nullptr;
    driver().load_library(&loaded, jobs_image, nullptr, nullptr, 0, nullptr, nullptr, 0);
    return loaded;
  }();
  CUkernel kernel = nullptr;
  if (library != nullptr) driver().get_kernel(&kernel, library, name);
  return kernel;
}

std::int64_t blocks_for(std::int64_t items) { return std::min((items - 1) / block_threads + 1, max_blocks); }

template <class Job>
void launch(Job job, std::int64_t items, CUstream stream) {
  static const auto kernel = reinterpret_cast<CUfunction>(kernel_named(Job::kernel));
  std::array<void*, 1> arguments{&job};
  require(kernel != nullptr && driver().launch(kernel, blocks_for(items), 1, 1, block_threads, 1, 1, 0, stream,
                                               arguments.data(), nullptr) == CUDA_SUCCESS,
          "fftlab's own kernels cannot run on this card");
}

}  // namespace

Values Side::values_at(void* data) const {
  const bool is_input = stride_ == &onetrip_axis::input_stride;
  const bool halved = transform_.kind == (is_input ? ONETRIP_C2R : ONETRIP_R2C);
  Values values{data, transform_.precision, transform_.kind != ONETRIP_C2C && !halved, 0, {}, {}, 1};
  const auto add = [&](const onetrip_axis& axis) {
    const std::int64_t length = halved && values.axes == 0 ? axis.length / 2 + 1 : axis.length;
    values.lengths[values.axes] = length;
    values.strides[values.axes++] = axis.*stride_;
    values.count *= length;
  };
  for (int axis = transform_.rank; axis-- > 0;) add(transform_.axes[axis]);
  for (int axis = transform_.batch_rank; axis-- > 0;) add(transform_.batch_axes[axis]);
  return values;
}

std::size_t Side::bytes() const {
  const Values values = values_at(nullptr);
  return (values.offset(values.count - 1) + 1) * bytes_per_number(values.precision) * (values.real ? 1 : 2);
}

std::int64_t Side::rows() const {
  const Values values = values_at(nullptr);
  return values.count / values.width();
}

void Side::fill(void* data, CUstream stream) const {
  const Values values = values_at(data);
  // A row's two edge bins weigh as much as all between them, so they show at any length.
  const double inner = transform_.kind == ONETRIP_C2R ? 1 / std::sqrt(static_cast<double>(values.width())) : 1;
  launch(Fill{values, inner}, values.count, stream);
}

// The other axes' transforms are linear, so after them the real part of X[0] + i X[N/2] is Re X[0] - Im X[N/2].
void Side::mix_edges(void* spectrum, CUstream stream) const {
  launch(MixEdges{values_at(spectrum), 1, {0, 1}}, rows(), stream);
}

void Side::unmix_edges(void* spectrum, CUstream stream) const {
  launch(MixEdges{values_at(spectrum), 0.5, {0, -0.5}}, rows(), stream);
}

double Side::difference(void* ours, void* theirs, const Pool& pool, CUstream stream) const {
  const Values expected = values_at(theirs);
  std::vector<Compare::Sums> parts(blocks_for(expected.count) * block_threads);
  const std::size_t parts_bytes = parts.size() * sizeof parts[0];
  const Scratch on_card(parts_bytes, pool, stream);
  launch(Compare{values_at(ours), expected, static_cast<Compare::Sums*>(on_card.get())}, expected.count, stream);
  require(copy(parts.data(), on_card.get(), parts_bytes, stream) && driver().synchronize(stream) == CUDA_SUCCESS,
          failed_stream);
  Compare::Sums all{};
  for (const Compare::Sums& part : parts) all = {all.difference + part.difference, all.norm + part.norm};
  if (std::isnan(all.difference)) return std::numeric_limits<double>::infinity();
  return all.difference == 0 ? 0 : std::sqrt(all.difference / all.norm);
}

}  // namespace cufft_bench::interpose

#include "onetrip/run/window_tables.hpp"

namespace onetrip {
namespace {

// The host is more precise, and up to here quicker than loading another kernel.
constexpr Word longest_on_host = 1 << 15;

template <class Real, class Entry>
__global__ void fill_kernel(Complex<Real>* table, Word count, Entry entry) {
  const Word index = Word{blockIdx.x} * blockDim.x + threadIdx.x;
  if (index < count) table[index] = complex_cast<Real>(entry(index));
}

template <class Real>
class TableMaker {
 public:
  explicit TableMaker(bool on_host) : on_host_(on_host) {}

  DeviceMemory upload(const void* values, std::size_t bytes) const {
    DeviceMemory table = allocate(bytes, "a table");
    check_cuda(cudaMemcpyAsync(table.get(), values, bytes, cudaMemcpyHostToDevice, stream_.get()), "uploading a table");
    wait();
    return table;
  }

  template <class Entry>
  DeviceMemory fill(Word count, const Entry& entry) const {
    if (on_host_) {
      std::vector<Complex<Real>> values(count);
      for (Word index = 0; index < count; ++index) values[index] = complex_cast<Real>(entry(index));
      return upload(values.data(), count * sizeof values[0]);
    }
    DeviceMemory table = allocate(count * sizeof(Complex<Real>), "a table");
    fill_kernel<<<(count + 255) / 256, 256, 0, stream_.get()>>>(static_cast<Complex<Real>*>(table.get()), count, entry);
    check_cuda(cudaGetLastError(), "filling a table");
    wait();
    return table;
  }

  DeviceMemory filter_by_card(const Window& window, Response response, const Runner& transform) const {
    const DeviceMemory taps =
        response.taps != nullptr ? upload(response.taps, response.tap_count * sizeof *response.taps) : allocate(0, "");
    response.taps = static_cast<const Complex<double>*>(taps.get());
    const DeviceMemory spectrum = fill(window.length, response);
    const DeviceMemory workspace = allocate(transform.workspace_bytes(), "a filter's transform");
    transform.enqueue({spectrum.get(), spectrum.get(), workspace.get()}, stream_.get());
    return fill(window.length, table_order(window, static_cast<const Complex<Real>*>(spectrum.get())));
  }

 private:
  void wait() const { check_cuda(cudaStreamSynchronize(stream_.get()), "making a table"); }

  bool on_host_;
  OwnStream stream_ = make_stream();
};

template <class Real>
WindowTables make_typed_tables(const Transform& transform, const Window& window, Taps taps,
                               const RunnerMaker& make_runner, std::vector<DeviceMemory>& memory) {
  const std::optional<Transform> on_card = filter_transform(transform, window);
  const TableMaker<Real> maker(!on_card);
  const auto keep = [&](DeviceMemory table) { return memory.emplace_back(std::move(table)).get(); };
  const Response response = response_of(window, transform.kind, taps);
  WindowTables tables;
  tables.filter = keep(on_card ? maker.filter_by_card(window, response, *make_runner(*on_card))
                               : maker.fill(window.length, table_order(window, spectrum_of(response).data())));
  if (!taps.empty()) return tables;
  tables.chirp_out = keep(maker.fill(window.signal, Chirp{window.signal}));
  const Chirp entering = entering_chirp(window, transform.kind);
  tables.chirp_in = entering.weighs_half_spectrum ? keep(maker.fill(window.outputs, entering)) : tables.chirp_out;
  return tables;
}

}  // namespace

std::optional<Transform> filter_transform(const Transform& transform, const Window& window) {
  if (window.length <= longest_on_host) return std::nullopt;
  return Transform{.precision = transform.half_storage() ? Precision::f32 : transform.precision,
                   .axes = {{window.length, 1, 1}},
                   .batches = {},
                   .in_place = true};
}

WindowTables make_tables(const Transform& transform, const Window& window, Taps taps, const RunnerMaker& make_runner,
                         std::vector<DeviceMemory>& memory) {
  return (transform.precision == Precision::f64
              ? make_typed_tables<double>
              : make_typed_tables<float>)(transform, window, taps, make_runner, memory);
}

}  // namespace onetrip

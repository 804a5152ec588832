#include "onetrip/run/window_tables.hpp"

#include "onetrip/api/validate.hpp"
#include "onetrip/planner/rader.hpp"

namespace onetrip {
namespace {

// Up to here a filter's spectrum is computed in f64, whatever the plan's precision. Beyond, that takes much memory.
constexpr Word longest_in_doubles = 1 << 20;
// Up to here an f64 plan's is summed on the host. A transform's error would stand out beside that of a short prime.
constexpr Word longest_summed = 256;

std::vector<Complex<double>> summed_spectrum(const Response& response) {
  std::vector<Complex<long double>> points;
  std::vector<Complex<long double>> roots;
  for (Word place = 0; place < response.window; ++place) {
    points.push_back(complex_cast<long double>(response(place)));
    roots.push_back(exact_root<long double>(place, response.window));
  }
  std::vector<Complex<double>> spectrum;
  spectrum.reserve(points.size());
  for (std::size_t bin = 0; bin < points.size(); ++bin) {
    Complex<long double> sum{};
    for (std::size_t place = 0; place < points.size(); ++place)
      sum = sum + points[place] * roots[place * bin % roots.size()];
    spectrum.push_back(complex_cast<double>(sum));
  }
  return spectrum;
}

template <class Real, class Entry>
__global__ void fill_kernel(Complex<Real>* table, Word count, Entry entry) {
  const Word index = Word{blockIdx.x} * blockDim.x + threadIdx.x;
  if (index < count) table[index] = complex_cast<Real>(entry(index));
}

class TableMaker {
 public:
  TableMaker(const Transform& transform, Tables& owner)
      : doubles_(transform.precision == Precision::f64), owner_(owner) {}

  [[nodiscard]] Response on_card(Response response) {
    if (response.tap_count > 0) response.taps = lend({response.taps, static_cast<std::size_t>(response.tap_count)});
    return response;
  }

  template <class Entry>
  const void* table(Word count, const Entry& entry) const {
    void* table = owner_.add(count * (doubles_ ? 16 : 8), stream());
    doubles_ ? fill<double>(table, count, entry) : fill<float>(table, count, entry);
    return table;
  }

  const void* filter(const Window& window, const Response& response, const Card& card) {
    if (doubles_ && window.length <= longest_summed)
      return table(window.length, table_order(window, lend(summed_spectrum(response))));
    return doubles_ || window.length <= longest_in_doubles ? filter<double>(window, response, Precision::f64, card)
                                                           : filter<float>(window, response, Precision::f32, card);
  }

  [[nodiscard]] const std::uint16_t* table(std::span<const std::uint16_t> slots) const {
    return upload(slots, owner_.add(static_cast<Word>(slots.size_bytes()), stream()));
  }

  void wait() const { check_cuda(cudaStreamSynchronize(stream()), "making a table"); }

 private:
  [[nodiscard]] cudaStream_t stream() const { return stream_.get(); }

  template <class Entry>
  const Entry* upload(std::span<const Entry> entries, void* to) const {
    check_cuda(cudaMemcpyAsync(to, entries.data(), entries.size_bytes(), cudaMemcpyHostToDevice, stream()),
               "uploading a table");
    return static_cast<const Entry*>(to);
  }

  // The card has them until the tables are made.
  const Complex<double>* lend(std::span<const Complex<double>> entries) {
    lent_ = allocate(static_cast<Word>(entries.size_bytes()), stream(), "a filter");
    return upload(entries, lent_.get());
  }

  template <class Real, class Entry>
  void fill(void* table, Word count, const Entry& entry) const {
    cudaGetLastError();
    fill_kernel<<<(count + 255) / 256, 256, 0, stream()>>>(static_cast<Complex<Real>*>(table), count, entry);
    check_cuda(cudaGetLastError(), "filling a table");
  }

  template <class Real>
  const void* filter(const Window& window, const Response& response, Precision precision, const Card& card) {
    const auto own = static_cast<onetrip_precision>(precision);
    const auto transform = run_general(
        validated(describing({ONETRIP_C2C, own, ONETRIP_IN_PLACE, 1, {{window.length, 1, 1}}, 0, {}})), card);
    const DeviceMemory spectrum = allocate(window.length * sizeof(Complex<Real>), stream(), "a filter's spectrum");
    const DeviceMemory workspace = allocate(transform->workspace_bytes(), stream(), "a filter's transform");
    fill<Real>(spectrum.get(), window.length, on_card(response));
    const std::array arrays{spectrum.get(), spectrum.get()};
    transform->enqueue({.arrays = arrays.data(), .workspace = workspace.get()}, stream());
    return table(window.length, table_order(window, static_cast<const Complex<Real>*>(spectrum.get())));
  }

  bool doubles_;
  Tables& owner_;
  OwnStream stream_ = make_stream();
  DeviceMemory lent_;
};

}  // namespace

WindowTables make_tables(const Transform& transform, const Window& window, Taps taps, const Card& card, Tables& owner) {
  const RadersTables raders = raders_tables(window);
  if (window.is_raders()) taps = raders.taps;
  TableMaker maker(transform, owner);
  WindowTables tables{.filter = maker.filter(window, response_of(window, taps), card)};
  if (window.is_raders()) tables.slots = maker.table(raders.slots);
  if (taps.empty()) {
    tables.chirp_out = maker.table(window.signal, Chirp{window.signal});
    const Chirp entering = entering_chirp(window);
    tables.chirp_in = entering.weighs_half_spectrum ? maker.table(window.inputs, entering) : tables.chirp_out;
  }
  maker.wait();
  return tables;
}

const void* make_response(const Transform& transform, Word window, Taps taps, Tables& owner) {
  TableMaker maker(transform, owner);
  const Word length = transform.length();
  const void* response = maker.table(window, maker.on_card(response_of({window, length, length, length, {}}, taps)));
  maker.wait();
  return response;
}

}  // namespace onetrip

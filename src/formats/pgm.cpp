#include "formats/pgm.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "core/errors.hpp"

namespace cufft_bench {
namespace {

constexpr bool is_space(char letter) { return letter == ' ' || (letter >= '\t' && letter <= '\r'); }

class Reader {
 public:
  Reader(std::string_view bytes, std::string_view file) : all_(bytes), rest_(bytes), file_(file) {}

  GreyImage read() {
    const bool plain = read_magic_number();
    GreyImage image;
    image.width = number("the width", 1, max_pixels);
    image.height = number("the height", 1, max_pixels);
    const std::int64_t count = image.width * image.height;
    if (count > max_pixels)
      refuse_at_line(fmt::format("{}x{} is past the limit of {} pixels", image.width, image.height, max_pixels));
    image.maxval = static_cast<int>(number("the maxval", 1, 65535));
    if (plain) {
      // Each takes two bytes at least, so a header that lies costs no memory.
      image.pixels.reserve(std::min<std::size_t>(count, rest_.size() / 2));
      while (std::ssize(image.pixels) < count) image.pixels.push_back(number("a pixel", 0, image.maxval));
    } else {
      read_raster(image, count);
    }
    skip_space();
    if (!rest_.empty()) refuse("more follows the pixels that its header counts; give one image to a file");
    return image;
  }

 private:
  bool read_magic_number() {
    const std::string_view magic = rest_.substr(0, 2);
    if (magic == "P3" || magic == "P6") refuse_at_line("it is a colour image (PPM); ppmtopgm makes a grey one");
    if (magic != "P2" && magic != "P5") refuse_at_line("it is not a PGM image, which starts with P2 or P5");
    rest_.remove_prefix(2);
    return magic == "P2";
  }

  void read_raster(GreyImage& image, std::int64_t count) {
    const std::int64_t depth = image.maxval > 255 ? 2 : 1;
    // Exactly one space ends the header: a first pixel may look like another. A header saved with CRLF has two,
    // which shows in its first line.
    skip_comment();
    const bool crlf =
        all_.substr(2).starts_with("\r\n") && rest_.starts_with("\r\n") && std::ssize(rest_) >= 2 + count * depth;
    rest_.remove_prefix(std::min<std::size_t>(rest_.size(), crlf ? 2 : 1));
    if (std::ssize(rest_) < count * depth) {
      refuse(fmt::format("it is truncated: the header claims {} pixels, and it holds {}", count, rest_.size() / depth));
    }
    image.pixels.resize(count);
    const auto* raster = reinterpret_cast<const unsigned char*>(rest_.data());
    for (std::int64_t pixel = 0; pixel < count; ++pixel) {
      image.pixels[pixel] = depth == 1 ? raster[pixel] : raster[2 * pixel] << 8 | raster[2 * pixel + 1];
      if (image.pixels[pixel] > image.maxval) {
        refuse(fmt::format("a pixel of row {} is {}, above the maxval of {}", pixel / image.width + 1,
                           image.pixels[pixel], image.maxval));
      }
    }
    rest_.remove_prefix(count * depth);
  }

  void skip_comment() {
    if (rest_.starts_with('#')) rest_.remove_prefix(std::min(rest_.find_first_of("\r\n"), rest_.size()));
  }

  void skip_space() {
    for (skip_comment(); !rest_.empty() && is_space(rest_.front()); skip_comment()) rest_.remove_prefix(1);
  }

  std::int64_t number(std::string_view what, std::int64_t least, std::int64_t most) {
    skip_space();
    if (rest_.empty()) refuse_at_line(fmt::format("it is truncated: {} is missing", what));
    std::int64_t value = 0;
    const char* end = rest_.data() + rest_.size();
    const auto [stop, error] = std::from_chars(rest_.data(), end, value);
    if (error != std::errc{} || value < least || value > most || (stop != end && !is_space(*stop) && *stop != '#')) {
      refuse_at_line(fmt::format("{} must be a whole number from {} to {}", what, least, most));
    }
    rest_ = {stop, end};
    return value;
  }

  [[noreturn]] void refuse(std::string_view cause) const { throw UsageError(fmt::format("{}: {}", file_, cause)); }

  [[noreturn]] void refuse_at_line(std::string_view cause) const {
    const auto line = 1 + std::ranges::count(all_.substr(0, all_.size() - rest_.size()), '\n');
    throw UsageError(fmt::format("{}:{}: {}", file_, line, cause));
  }

  std::string_view all_;
  std::string_view rest_;
  std::string_view file_;
};

}  // namespace

GreyImage parse_pgm(std::string_view bytes, std::string_view file) { return Reader(bytes, file).read(); }

std::string format_pgm(const GreyImage& image) {
  std::string bytes = fmt::format("P5\n{} {}\n{}\n", image.width, image.height, image.maxval);
  for (const std::uint16_t pixel : image.pixels) {
    if (image.maxval > 255) bytes += static_cast<char>(pixel >> 8);
    bytes += static_cast<char>(pixel);
  }
  return bytes;
}

}  // namespace cufft_bench

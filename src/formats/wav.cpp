#include "formats/wav.hpp"

#include <fmt/format.h>
#include <sndfile.h>

#include <array>
#include <memory>
#include <regex>

#include "core/errors.hpp"

namespace cufft_bench {
namespace {

using Sound = std::unique_ptr<SNDFILE, int (*)(SNDFILE*)>;

// The bytes may have come from a pipe, or be on their way to one.
struct MemoryFile {
  std::string_view bytes;
  std::string written{};
  sf_count_t place = 0;

  Sound open(int mode, SF_INFO& info) {
    static constexpr auto self = [](void* file) { return static_cast<MemoryFile*>(file); };
    static SF_VIRTUAL_IO calls{
        .get_filelen = [](void* file) -> sf_count_t { return std::ssize(self(file)->bytes); },
        .seek = [](sf_count_t offset, int whence, void* file) { return self(file)->seek(offset, whence); },
        .read = [](void* to, sf_count_t count, void* file) { return self(file)->read(static_cast<char*>(to), count); },
        .write = [](const void* from, sf_count_t count,
                    void* file) { return self(file)->write(static_cast<const char*>(from), count); },
        .tell = [](void* file) { return self(file)->place; }};
    return {sf_open_virtual(&calls, mode, &info, this), sf_close};
  }

  sf_count_t seek(sf_count_t offset, int whence) {
    const sf_count_t from = whence == SEEK_SET ? 0 : whence == SEEK_CUR ? place : std::ssize(bytes);
    return offset < -from || offset > SF_COUNT_MAX - from ? -1 : place = from + offset;
  }

  sf_count_t read(char* to, sf_count_t count) {
    const sf_count_t copied = place < std::ssize(bytes) ? bytes.copy(to, count, place) : 0;
    place += copied;
    return copied;
  }

  sf_count_t write(const char* from, sf_count_t count) {
    bytes = written.replace(place, count, from, count);
    place += count;
    return count;
  }
};

// libsndfile reads what is there, and tells only its log. A program that writes to a pipe claims about 2 or 4 GiB.
bool is_truncated(SNDFILE* sound) {
  std::array<char, 1 << 14> log{};
  sf_command(sound, SFC_GET_LOG_INFO, log.data(), log.size() - 1);
  std::cmatch sizes;
  return std::regex_search(log.data(), sizes, std::regex(R"(\ndata : (\d{1,18}) \(should be (\d{1,18})\))")) &&
         std::stoll(sizes[1]) > std::stoll(sizes[2]) && std::stoll(sizes[1]) < 0x7fff0000;
}

}  // namespace

bool is_wav(std::string_view bytes) {
  return bytes.size() >= 12 && (bytes.starts_with("RIF") || bytes.starts_with("RF64")) && bytes.substr(8, 4) == "WAVE";
}

Numbers parse_wav(std::string_view bytes, std::string_view file) {
  const auto refuse = [&](std::string_view cause) { throw UsageError(fmt::format("{}: {}", file, cause)); };
  MemoryFile memory{bytes};
  SF_INFO info{};
  const Sound sound = memory.open(SFM_READ, info);
  if (!sound) refuse(fmt::format("it is not a whole WAV file: {}", sf_strerror(nullptr)));
  if (is_truncated(sound.get())) refuse("it is truncated: its header claims more samples than it holds");
  if (info.frames == 0) refuse("it holds no numbers");
  if (info.frames > max_values / info.channels) refuse(fmt::format("more than the limit of {} values", max_values));
  Numbers numbers{.rows = info.frames, .columns = info.channels, .rate = info.samplerate};
  numbers.values.resize(info.frames * info.channels);
  if (sf_readf_double(sound.get(), numbers.values.data(), info.frames) != info.frames) refuse("it is truncated");
  return numbers;
}

std::string format_wav(const Numbers& signal, bool as_double) {
  // A plain WAV counts its bytes in 32 bits.
  const int container = signal.values.size() * (as_double ? 8 : 4) < 0xffff0000 ? SF_FORMAT_WAV : SF_FORMAT_RF64;
  SF_INFO info{};
  info.samplerate = signal.rate;
  info.channels = signal.is_complex ? 2 : 1;
  info.format = container | (as_double ? SF_FORMAT_DOUBLE : SF_FORMAT_FLOAT);
  MemoryFile memory;
  Sound sound = memory.open(SFM_WRITE, info);
  // That chunk holds the time of day, and equal results should be equal files.
  if (sound) sf_command(sound.get(), SFC_SET_ADD_PEAK_CHUNK, nullptr, SF_FALSE);
  if (!sound || sf_writef_double(sound.get(), signal.values.data(), signal.rows) != signal.rows)
    throw std::runtime_error(fmt::format("cannot make a WAV file: {}", sf_strerror(sound.get())));
  sound.reset();
  // The room that the chunk leaves has a name that scipy warns of; JUNK is the standard one.
  if (const std::size_t pad = memory.written.find("PAD "); pad < memory.written.find("data"))
    memory.written.replace(pad, 4, "JUNK");
  return std::move(memory.written);
}

}  // namespace cufft_bench

// What a problem computes, with as much about each kind as naming it and laying out its data take.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace cufft_bench {

enum class Kind : std::uint8_t {
  c2c,
  r2c,
  c2r,
  dct1,
  dct2,
  dct3,
  dct4,
  dst1,
  dst2,
  dst3,
  dst4,
  convolve,
  spectrogram,
  filter,
  poisson,
  shift
};

struct KindFacts {
  std::string_view name;
  int rank = 0;                 // 0 for a transform, which has every rank
  bool real = false;            // on both sides
  bool from_transforms = true;  // or it has back ends of its own
};

// In the order of Kind.
inline constexpr std::array kind_facts{
    KindFacts{.name = "C2C"},
    KindFacts{.name = "R2C"},
    KindFacts{.name = "C2R"},
    KindFacts{.name = "DCT1", .real = true, .from_transforms = false},
    KindFacts{.name = "DCT2", .real = true, .from_transforms = false},
    KindFacts{.name = "DCT3", .real = true, .from_transforms = false},
    KindFacts{.name = "DCT4", .real = true, .from_transforms = false},
    KindFacts{.name = "DST1", .real = true, .from_transforms = false},
    KindFacts{.name = "DST2", .real = true, .from_transforms = false},
    KindFacts{.name = "DST3", .real = true, .from_transforms = false},
    KindFacts{.name = "DST4", .real = true, .from_transforms = false},
    KindFacts{.name = "Convolve", .rank = 1},
    KindFacts{.name = "Spectrogram", .rank = 1, .real = true},
    KindFacts{.name = "Filter2D", .rank = 2},
    KindFacts{.name = "Poisson2D", .rank = 2, .real = true},
    KindFacts{.name = "Shift2D", .rank = 2, .real = true, .from_transforms = false},
};

constexpr const KindFacts& facts_of(Kind kind) { return kind_facts[static_cast<std::size_t>(kind)]; }
constexpr std::string_view word(Kind kind) { return facts_of(kind).name; }
constexpr bool is_transform(Kind kind) { return kind <= Kind::dst4; }
// A cosine or sine transform.
constexpr bool has_walls(Kind kind) { return kind >= Kind::dct1 && kind <= Kind::dst4; }

}  // namespace cufft_bench

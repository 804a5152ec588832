#include "onetrip/planner/cards.hpp"

#include <algorithm>
#include <cctype>

#include "onetrip/failure.hpp"

namespace onetrip {

Card card_named(std::string_view name) {
  constexpr Card h100{.architecture = 90,
                      .sm_count = 132,
                      .l2_bytes = 50 << 20,
                      .shared_bytes_per_block = 227 << 10,
                      .shared_bytes_per_sm = 228 << 10,
                      .threads_per_sm = 2048,
                      .has_clusters = 1,
                      .megahertz = 2000,
                      .gigabytes_per_second = 3400,
                      .singles_per_double = 2};
  Card h200 = h100;
  h200.l2_bytes = 60 << 20;
  h200.gigabytes_per_second = 4800;
  constexpr Card a100{.architecture = 80,
                      .sm_count = 108,
                      .l2_bytes = 40 << 20,
                      .shared_bytes_per_block = 163 << 10,
                      .shared_bytes_per_sm = 164 << 10,
                      .threads_per_sm = 2048,
                      .has_clusters = 0,
                      .megahertz = 1400,
                      .gigabytes_per_second = 2000,
                      .singles_per_double = 2};
  for (const auto& [known, card] : {std::pair<std::string_view, Card>{"h100", h100}, {"h200", h200}, {"a100", a100}}) {
    if (std::ranges::equal(name, known, {}, [](unsigned char letter) { return std::tolower(letter); })) return card;
  }
  throw Failure(ONETRIP_INVALID_ARGUMENT, "the card '", name,
                "' is unknown; choose from h100, h200 and a100, each the SXM model");
}

Card plain_form(Card card) {
  card.has_clusters = 0;
  card.shared_bytes_per_block = std::min<Word>(card.shared_bytes_per_block, 64 << 10);
  return card;
}

}  // namespace onetrip

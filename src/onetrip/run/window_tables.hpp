// A window's chirps and filter in the card's memory. They are complete when these return, and `owner` keeps them.
#pragma once

#include "onetrip/run/runner.hpp"

namespace onetrip {

// Without taps they are Bluestein's or Rader's.
WindowTables make_tables(const Transform& transform, const Window& window, Taps taps, const Card& card, Tables& owner);

// The taps as they lie in a window of that length.
const void* make_response(const Transform& transform, Word window, Taps taps, Tables& owner);

}  // namespace onetrip

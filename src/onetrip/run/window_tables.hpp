// A window's chirps and filter in the card's memory.
#pragma once

#include <optional>

#include "onetrip/run/runner.hpp"

namespace onetrip {

// The transform that the card runs to make the filter's table, if the window is too long for the host.
std::optional<Transform> filter_transform(const Transform& transform, const Window& window);

// The tables are complete when it returns, and `memory` owns them. Without taps they are Bluestein's.
WindowTables make_tables(const Transform& transform, const Window& window, Taps taps, const RunnerMaker& make_runner,
                         std::vector<DeviceMemory>& memory);

}  // namespace onetrip

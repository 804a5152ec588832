// The kernel's headers as text. The build writes the definitions.
#pragma once

#include <span>

namespace onetrip {

struct SourceFile {
  const char* name;
  const char* text;
};

// The first includes the others.
std::span<const SourceFile> kernel_sources();

// Changes with the planner's source, whose choices the cache remembers.
const char* planner_digest();

}  // namespace onetrip

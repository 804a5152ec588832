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

// These change with the kernel's source, and with the planner's, whose choices the cache remembers.
const char* kernel_digest();
const char* planner_digest();

}  // namespace onetrip

// Keeps exit and fork away from a compilation. Exit destroys NVRTC's state under it, and a child that is forked during
// one inherits locks that no thread will release. So both wait for those that are running.
#pragma once

namespace onetrip {

class Compiling {
 public:
  // It throws a Failure once another thread has begun to exit.
  Compiling();
  Compiling(const Compiling&) = delete;
  Compiling& operator=(const Compiling&) = delete;
  ~Compiling();
};

}  // namespace onetrip

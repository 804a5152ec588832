// What captured calls use. A graph may outlive the plan that it was captured from, so it holds these itself.
#pragma once

#include <list>
#include <map>
#include <mutex>
#include <set>

#include "interpose/accelerate/substitute.hpp"

namespace cufft_bench::interpose {

// Of one context, which must be current.
class Graphs {
 public:
  // Keeps `substitute` for the graph that `stream` is captured into, and returns `area` or a larger one of that
  // graph's. It is not allocated in the graph, which could then be neither cloned nor nested. Throws Declined.
  WorkArea hold(const std::shared_ptr<const Substitute>& substitute, WorkArea area, const Pool& pool, CUstream stream);

  // Frees what was held for graphs that have ended. Returns whether there were any.
  bool sweep();

 private:
  // The calls that one stream gives a graph run one after another, and so share it.
  struct Workspace {
    Workspace(std::size_t size, const Pool& pool, CUstream captured)
        : user(captured), bytes(size), own_stream(captured), memory(size, pool, own_stream.get()) {
      driver().synchronize(own_stream.get());
    }

    CUstream user;
    std::size_t bytes;
    SiblingStream own_stream;
    Scratch memory;
  };

  struct Held {
    std::set<std::shared_ptr<const Substitute>> substitutes;
    std::list<Workspace> workspaces;
  };

  std::mutex mutex_;
  std::map<std::uint64_t, Held> by_capture_;
};

}  // namespace cufft_bench::interpose

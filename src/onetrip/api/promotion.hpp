// Compiles the fastest kernels of a plan that runs the general kernel, in the background, once that is worth it.
#pragma once

#include <atomic>
#include <future>

#include "onetrip/jit/compiler.hpp"
#include "onetrip/jit/threads.hpp"

namespace onetrip {

class Promotion {
 public:
  Promotion(const Job& job, const Card& card);

  void note_execution();

  // Null until the chain is compiled. This starts compiling it if the transform's family has run for long enough, or if
  // the chain is `awaited`. It throws what the compilation threw.
  const CompiledChain* chain(bool awaited);

 private:
  // Of all the plans of a family.
  struct Use {
    std::atomic<Word> executions;
    std::atomic<Word> microseconds;
  };

  static std::shared_ptr<Use> use_of(const std::string& family);

  Job job_;
  Card card_;
  std::shared_ptr<Use> use_;
  Word microseconds_;  // of one execution, roughly
  std::mutex mutex_;
  std::shared_ptr<BackgroundJob> work_;
  std::shared_future<CompiledChain> chain_;
};

}  // namespace onetrip

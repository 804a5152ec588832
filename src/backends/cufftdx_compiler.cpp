#include "backends/cufftdx_compiler.hpp"

#include <fmt/ranges.h>
#include <sys/wait.h>
#include <unistd.h>

#include <bit>
#include <cufftdx/cufftdx_version.hpp>
#include <deque>
#include <map>
#include <set>
#include <sstream>
#include <thread>

#include "backends/nvrtc_program.hpp"
#include "cuda/card.hpp"
#include "cufftdx_source.hpp"

namespace cufft_bench {
namespace {

// A line for each variant, an empty line, and the cubin.
std::string compile(const Problem& problem, int architecture) {
  const bool spectrogram = problem.kind == Kind::spectrogram;
  const bool folds = spectrogram && problem.length() >= 4 && std::has_single_bit<std::uint64_t>(problem.length());
  std::vector<CufftdxKernels::Variant> variants;
  std::vector<std::string> names;
  for (const bool folded : folds ? std::vector{false, true} : std::vector{false}) {
    for (const int points : {0, 8, 16, 32}) {
      for (const int threads : {0, 128, 256}) {
        const std::string chosen = fmt::format("<Chosen<{}, {}, {}>>", folded ? 2 * points : points, threads, folded);
        variants.push_back({"run" + chosen, "&launch" + chosen, folded});
        names.insert(names.end(), {variants.back().kernel, variants.back().launch});
      }
    }
  }
  std::vector<std::string> options{"-std=c++17",
                                   "-default-device",
                                   "-DCUFFTDX_DISABLE_CUTLASS_DEPENDENCY",
                                   fmt::format("-arch=sm_{}", architecture),
                                   fmt::format("-DCARD={}0", architecture),
                                   fmt::format("-DSPECTROGRAM={:d}", spectrogram)};
  // NVRTC's own cache starts the driver, which a forked process must not.
  if (CUDART_VERSION >= 12090) options.emplace_back("-no-cache");
  for (const char* folder : cufftdx_folders) options.push_back(fmt::format("-I{}", folder));
  const NvrtcProgram program(cufftdx_source, problem, options, names);
  // Several choices can be the same kernel.
  std::set<std::string> lines;
  for (const auto& [kernel, launch, folded] : variants) {
    lines.insert(fmt::format("{} {} {:d}\n", program.symbol_of(kernel), program.symbol_of(launch), folded));
  }
  return fmt::format("{}\n", fmt::join(lines, "")) + program.cubin();
}

int current_architecture() {
  return 10 * cuda::attribute(cudaDevAttrComputeCapabilityMajor) + cuda::attribute(cudaDevAttrComputeCapabilityMinor);
}

// Empty until it is compiled. All batches share it.
std::string& kept_for(Problem problem) {
  static std::map<std::string, std::string> kept;
  problem.batch = 1;
  return kept[problem_name(problem)];
}

// A compilation in a process of its own, since NVRTC parses one source at a time in a process.
class Child {
 public:
  Child(const Problem& problem, int architecture) : result_(kept_for(problem)) {
    std::array<int, 2> ends{};
    if (pipe(ends.data()) != 0) throw std::system_error(errno, std::generic_category(), "pipe");
    process_ = fork();
    if (process_ == 0) {
      close(ends[0]);
      try {
        const std::string text = compile(problem, architecture);
        _exit(write(ends[1], text.data(), text.size()) == std::ssize(text) ? 0 : 1);
      } catch (const std::exception&) {
        _exit(1);
      }
    }
    close(ends[1]);
    pipe_ = ends[0];
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  // Waits for the result, and keeps it if it is whole.
  ~Child() {
    std::array<char, 1 << 16> block{};
    ssize_t count = 0;
    while ((count = read(pipe_, block.data(), block.size())) > 0) result_.append(block.data(), count);
    close(pipe_);
    int status = 0;
    if (process_ < 0 || waitpid(process_, &status, 0) < 0 || status != 0 || count < 0) result_.clear();
  }

 private:
  std::string& result_;
  pid_t process_;
  int pipe_;
};

}  // namespace

CufftdxKernels cufftdx_kernels(const Problem& problem) {
  std::string& text = kept_for(problem);
  if (text.empty()) text = compile(problem, current_architecture());
  const std::size_t gap = text.find("\n\n");
  CufftdxKernels kernels{{}, text.substr(gap + 2)};
  std::istringstream lines(text.substr(0, gap));
  for (CufftdxKernels::Variant own; lines >> own.kernel >> own.launch >> own.folded;) kernels.variants.push_back(own);
  return kernels;
}

void compile_cufftdx_kernels(const std::vector<Problem>& problems) {
  const int architecture = current_architecture();
  std::set<const std::string*> started;
  std::deque<Child> running;
  for (const Problem& problem : problems) {
    const std::string& kept = kept_for(problem);
    if (!kept.empty() || !started.insert(&kept).second) continue;
    running.emplace_back(problem, architecture);
    if (running.size() >= std::thread::hardware_concurrency()) running.pop_front();
  }
}

std::string cufftdx_version() {
  return fmt::format("{}.{}.{}", CUFFTDX_VERSION_MAJOR, CUFFTDX_VERSION_MINOR, CUFFTDX_VERSION_PATCH);
}

}  // namespace cufft_bench

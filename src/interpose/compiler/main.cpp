// fftlab_compile: compiles the orders on its standard input into onetrip's cache, for the first visible card.
// It is a process of its own so that the program's exit and forks need not wait, and a short run leaves its kernels.
#include <sched.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <thread>
#include <tuple>
#include <vector>

#include "interpose/compiler/order.hpp"
#include "onetrip/jit/cache.hpp"

namespace cufft_bench::interpose {
namespace {

constexpr int most_threads = 8;
constexpr timeval longest_idleness{10, 0};

// One that mpiexec or a pipe waits on would hold up the end of the job.
void close_inherited_descriptors() {
  std::vector<int> inherited;
  std::error_code ignored;
  for (const auto& link : std::filesystem::directory_iterator("/proc/self/fd", ignored))
    inherited.push_back(std::stoi(link.path().filename()));
  for (const int descriptor : inherited) {
    if (descriptor > STDERR_FILENO) close(descriptor);
  }
}

// False once there will be no more.
bool receive(Order& order) {
  const ssize_t bytes = recv(STDIN_FILENO, &order, sizeof order, 0);
  if (bytes >= 0 || (errno != EAGAIN && errno != EINTR)) return bytes == sizeof order;
  // What was sent until now still arrives. A later order fails, and its sender starts another process.
  shutdown(STDIN_FILENO, SHUT_RD);
  return recv(STDIN_FILENO, &order, sizeof order, MSG_DONTWAIT) == sizeof order;
}

// A failure needs no report: the program finds no kernels, compiles them itself, and so learns the cause.
void serve(const onetrip::Cache& cache) {
  for (Order order{}; receive(order);) {
    onetrip_precompile(&order.transform, 1, nullptr, 0, nullptr);
    cache.release(order.claim.data());
  }
}

void serve_on_spare_cores() {
  std::ignore = nice(10);
  cpu_set_t allowed;
  const int cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
  const onetrip::Cache cache = onetrip::Cache::from_environment();
  std::vector<std::jthread> threads(std::clamp(cores / 2, 1, most_threads));
  for (std::jthread& thread : threads) thread = std::jthread([&] { serve(cache); });
}

}  // namespace
}  // namespace cufft_bench::interpose

int main() try {
  using namespace cufft_bench::interpose;
  if (setsockopt(STDIN_FILENO, SOL_SOCKET, SO_RCVTIMEO, &longest_idleness, sizeof longest_idleness) != 0)
    throw std::runtime_error("only fftlab accelerate starts this");
  close_inherited_descriptors();
  // The program must not find a child that it never started.
  if (const pid_t child = fork(); child != 0) return child > 0 ? 0 : 1;
  serve_on_spare_cores();
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "fftlab_compile: %s\n", error.what());
  return 2;
}

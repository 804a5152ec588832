#include "interpose/accelerate/compiler.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <vector>

#include "interpose/environment.hpp"

namespace cufft_bench::interpose {
namespace {

using onetrip::Cache;

ino_t inode_of(int descriptor) {
  struct stat status{};
  return fstat(descriptor, &status) == 0 && S_ISSOCK(status.st_mode) ? status.st_ino : 0;
}

// The program's, with only that card, and without the libraries that watch the program.
std::vector<std::string> environment_for(int device) {
  const std::vector<std::string> visible = listed_in("CUDA_VISIBLE_DEVICES");
  const std::string card = device < std::ssize(visible) ? visible[device] : std::to_string(device);
  std::vector<std::string> variables{"CUDA_VISIBLE_DEVICES=" + card};
  for (char** next = environ; *next != nullptr; ++next) {
    const std::string_view setting = *next;
    if (!setting.starts_with("CUDA_VISIBLE_DEVICES=") && !setting.starts_with("LD_PRELOAD="))
      variables.emplace_back(setting);
  }
  return variables;
}

// It shares no signals and no output with the program. In a session of its own its low priority would not count.
// posix_spawn copies no memory, which MPI may have pinned.
void spawn(int input, int device) {
  Dl_info module{};
  dladdr(reinterpret_cast<void*>(&inode_of), &module);
  std::string program = std::filesystem::path(module.dli_fname).replace_filename("fftlab_compile");
  const std::array<char*, 2> arguments{program.data(), nullptr};
  std::vector<std::string> variables = environment_for(device);
  std::vector<char*> settings(variables.size() + 1);
  std::ranges::transform(variables, settings.begin(), [](std::string& setting) { return setting.data(); });

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, input, STDIN_FILENO);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
  // It leaves the work to a child of its own, and ends at once.
  if (pid_t child = 0;
      posix_spawn(&child, program.c_str(), &files, &attributes, arguments.data(), settings.data()) == 0) {
    while (waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
    }
  }
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
}

}  // namespace

Cache::Claim Compiler::order(const std::string& subject, const onetrip_transform& transform) {
  Order order{{}, transform};
  onetrip::digest(subject).copy(order.claim.data(), order.claim.size() - 1);
  const Cache cache = Cache::from_environment();
  if (const Cache::Claim claim = cache.claim(order.claim.data()); claim != Cache::Claim::won) return claim;

  const std::scoped_lock lock(mutex_);
  int error = send(order);
  if (error != 0 && error != EAGAIN) {
    start();
    error = send(order);
  }
  if (error == 0) return Cache::Claim::won;
  cache.release(order.claim.data());
  // A full socket bounds what is still to be compiled when the program ends.
  return error == EAGAIN ? Cache::Claim::lost : Cache::Claim::impossible;
}

bool Compiler::is_at_work_on(const std::string& subject) {
  return Cache::from_environment().is_claimed(onetrip::digest(subject));
}

int Compiler::send(const Order& order) const {
  // A program may have closed the descriptor, and opened something else under its number.
  if (inode_ == 0 || inode_of(socket_) != inode_) return EBADF;
  return ::send(socket_, &order, sizeof order, MSG_DONTWAIT | MSG_NOSIGNAL) < 0 ? errno : 0;
}

void Compiler::start() {
  if (inode_ != 0 && inode_of(socket_) == inode_) close(socket_);
  inode_ = 0;
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) return;
  spawn(ends[1], device_);
  close(ends[1]);
  socket_ = ends[0];
  inode_ = inode_of(socket_);
}

}  // namespace cufft_bench::interpose

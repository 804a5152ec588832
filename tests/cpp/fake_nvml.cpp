// An NVML whose cards are named for who runs on them, and which has only the current name of the throttling call.
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace {

using Pids = std::vector<unsigned>;

struct Card {
  Pids compute;
  Pids graphics{};
  Pids mps{};
  bool partitioned = false;
};

struct Process {
  unsigned pid;
  std::uint64_t memory;
  unsigned gpu_instance;
  unsigned compute_instance;
};

int find_card(const char* name, const Card** card) {
  static const std::map<std::string, Card> cards{
      {"alone", {.compute = {1}}},
      {"beside a desktop", {.compute = {1, 2}, .graphics = {2, 3}}},
      {"with hidden numbers", {.compute = {0, 0}, .graphics = {0}}},
      {"alone under MPS", {.compute = {9}, .mps = {1}}},
      {"shared under MPS", {.compute = {9, 1}, .mps = {1, 2}}},
      {"partitioned", {.compute = {1, 2, 3, 4}, .partitioned = true}},
      {"MIG-1234", {.compute = {1, 2}}},
  };
  const auto found = cards.find(name);
  if (found == cards.end()) return 6;
  *card = &found->second;
  return 0;
}

int list(const Pids& pids, unsigned* count, Process* processes) {
  *count = pids.size();
  for (const unsigned pid : pids) *processes++ = {pid, 1 << 20, 0, 0};
  return 0;
}

}  // namespace

extern "C" {
int nvmlInit_v2() { return 0; }
int nvmlDeviceGetHandleByPciBusId_v2(const char* address, const Card** card) { return find_card(address, card); }
int nvmlDeviceGetHandleByUUID(const char* uuid, const Card** card) { return find_card(uuid, card); }

int nvmlDeviceGetMigMode(const Card* card, unsigned* current, unsigned* pending) {
  *current = *pending = card->partitioned ? 1 : 0;
  return 0;
}

int nvmlDeviceGetComputeRunningProcesses_v3(const Card* card, unsigned* count, Process* processes) {
  return list(card->compute, count, processes);
}

int nvmlDeviceGetGraphicsRunningProcesses_v3(const Card* card, unsigned* count, Process* processes) {
  return list(card->graphics, count, processes);
}

int nvmlDeviceGetMPSComputeRunningProcesses_v3(const Card* card, unsigned* count, Process* processes) {
  return list(card->mps, count, processes);
}

int nvmlDeviceGetCurrentClocksEventReasons(const Card* /*card*/, unsigned long long* reasons) {
  *reasons = 0x4;
  return 0;
}

int nvmlDeviceGetTotalEnergyConsumption(const Card* /*card*/, unsigned long long* millijoules) {
  *millijoules = 2000;
  return 0;
}
}

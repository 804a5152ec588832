// All that the CUDA runtime asks of a driver before it finds it too old. It is CUDA 11.4's by default.
#include <cstdlib>
#include <string>

extern "C" int cuInit(unsigned /*flags*/) { return 0; }

extern "C" int cuDriverGetVersion(int* version) {
  const char* chosen = std::getenv("OLD_DRIVER_VERSION");
  *version = chosen != nullptr ? std::stoi(chosen) : 11040;
  return 0;
}

// All that the CUDA runtime asks of a driver before it finds it too old.
#include <cstdlib>
#include <string>

extern "C" int cuInit(unsigned /*flags*/) { return 0; }

extern "C" int cuDriverGetVersion(int* version) {
  const char* chosen = std::getenv("OLD_DRIVER_VERSION");
  *version = chosen != nullptr ? std::stoi(chosen) : 11040;
  return 0;
}

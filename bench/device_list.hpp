// What --list_devices prints.
#pragma once

#include <string>

namespace cufft_bench {

// A JSON list of the cards. Where it is empty, standard error says why.
std::string device_list();

}  // namespace cufft_bench

// How the library fails inside. The C interface turns it into a status.
#pragma once

#include <sstream>
#include <stdexcept>

#include "onetrip/onetrip.h"

namespace onetrip {

template <class... Parts>
std::string text_of(const Parts&... parts) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  (text << ... << parts);
  return text.str();
}

struct Failure : std::runtime_error {
  template <class... Parts>
  explicit Failure(onetrip_status cause, const Parts&... message)
      : std::runtime_error(text_of(message...)), status(cause) {}

  onetrip_status status;
};

struct MissingNvrtc : Failure {
  using Failure::Failure;
};

}  // namespace onetrip

#include "textbook/ptx_signature.hpp"

#include <cctype>
#include <charconv>

namespace cufft_bench {
namespace {

// Words, directives and single marks, without comments and strings.
class Tokens {
 public:
  explicit Tokens(std::string_view text) : rest_(text) {}

  // Empty at the end.
  std::string_view next() {
    while (skip_between("//", "\n") || skip_between("/*", "*/") || skip_between("\"", "\"") || skip_blank()) {
    }
    if (rest_.empty()) return {};
    std::size_t length = 1;
    if (rest_.front() == '.' || in_word(rest_.front())) {
      while (length < rest_.size() && in_word(rest_[length])) ++length;
    }
    const std::string_view token = rest_.substr(0, length);
    rest_.remove_prefix(length);
    return token;
  }

 private:
  static bool in_word(unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_' || letter == '$'; }

  bool skip_between(std::string_view open, std::string_view close) {
    if (!rest_.starts_with(open)) return false;
    const std::size_t end = rest_.find(close, open.size());
    rest_.remove_prefix(end == std::string_view::npos ? rest_.size() : end + close.size());
    return true;
  }

  bool skip_blank() {
    if (rest_.empty() || std::isspace(static_cast<unsigned char>(rest_.front())) == 0) return false;
    rest_.remove_prefix(1);
    return true;
  }

  std::string_view rest_;
};

// 0 if the text does not start with one.
std::size_t leading_number(std::string_view text) {
  std::size_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

}  // namespace

std::optional<std::vector<std::size_t>> parameter_sizes(std::string_view ptx, std::string_view kernel) {
  Tokens tokens(ptx);
  for (std::string_view token = tokens.next(); token != ".entry" || tokens.next() != kernel; token = tokens.next()) {
    if (token.empty()) return std::nullopt;
  }
  // Each is like ".param .u64 .ptr .align 1 name" or ".param .align 8 .b8 name[16]".
  std::vector<std::size_t> sizes;
  for (std::string_view token = tokens.next(); !token.empty() && token != ")" && token != "{"; token = tokens.next()) {
    if (token == ".param") sizes.push_back(0);
    if (sizes.empty()) continue;
    if (token.size() > 2 && token.front() == '.') sizes.back() += leading_number(token.substr(2)) / 8;
    if (token == "[") sizes.back() *= leading_number(tokens.next());
  }
  return sizes;
}

}  // namespace cufft_bench

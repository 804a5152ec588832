// The rows below a text file's heading block. Each gives its numbers or an error.
#pragma once

#include <functional>

#include "formats/heading_block.hpp"
#include "formats/numbers.hpp"

namespace cufft_bench {

// Whatever refuses the file throws UsageError with its name, the line and the cause.
class Rectangle {
 public:
  // `wanted` is as for read_heading_block.
  Rectangle(std::string_view text, std::string_view file, std::string_view wanted = "");

  [[nodiscard]] const std::vector<TextLine>& heading() const { return heading_.lines; }
  [[nodiscard]] const TextLine& header() const { return heading_.header; }
  [[nodiscard]] const TextLine& first() const { return heading_.first_rows.front(); }
  [[nodiscard]] bool ends_with(const TextLine& row) const;

  // Calls `take` with every row. That adds a cell's number to `numbers`; if it `may_be_complex`, in two parts.
  void read(const std::function<void(const TextLine&)>& take);
  void add(const TextLine& row, std::size_t column, bool may_be_complex);

  void warn(std::int64_t line, std::string_view text);
  [[noreturn]] void refuse(std::int64_t line, std::string_view cause) const;

  Numbers numbers;

 private:
  // Whether a mark was seen as a decimal one, and the first sample in which it may group thousands, as in 1,234.
  struct Mark {
    bool is_decimal = false;
    std::string_view doubtful;
    std::int64_t line = 0;
  };

  bool is_footer(const TextLine& line);
  void check_shape(const TextLine& row);
  void note_mark(std::string_view number, std::int64_t line_if_sample);
  void refuse_if_ambiguous() const;

  std::string_view file_;
  std::string_view wanted_;
  TextLines source_;
  HeadingBlock heading_;
  std::int64_t numbered_rows_ = 0;
  std::int64_t labelled_rows_ = 0;
  std::string_view last_label_;
  bool are_labels_ = false;
  Mark comma_;
  Mark point_;
  bool saw_hundreds_ = false;
};

}  // namespace cufft_bench

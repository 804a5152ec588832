#include "formats/heading_block.hpp"

#include <algorithm>
#include <ranges>

#include "formats/cell.hpp"

namespace cufft_bench {
namespace {

using Lines = std::vector<TextLine>;

// It reads down to one sure row, and then goes back up over the lines that belong with that.
struct Search {
  TextLines& source;
  std::string_view name;
  std::optional<std::size_t> column;
  HeadingBlock block{};
  Lines lines{};          // without the comments
  std::size_t floor = 0;  // those before it are the named header or above it

  [[nodiscard]] std::string_view sample(const TextLine& line) const {
    return column ? line.cell(*column) : line.lead();
  }

  [[nodiscard]] bool heads(const TextLine& line, const TextLine& row) const {
    return is_word(sample(line)) && line.separator == row.separator && line.width >= row.cells.size();
  }

  [[nodiscard]] bool is_numbered_row(const TextLine& line) const {
    if (!starts_like_number(line.lead()) || !is_value(sample(line)) || (!name.empty() && !column)) return false;
    // A title such as "100 MHz probe" has words in it, words below it, and no header above it.
    TextLine below;
    return std::ranges::count(lines, line.width, &TextLine::width) > 1 || std::ranges::all_of(line.cells, is_number) ||
           !TextLines(source).read_row(below, 0) || !is_word(below.lead()) || is_number(sample(below));
  }

  // False where the rows have labels. The header is then the one above the first number in the column.
  bool read_to_numbered_row() {
    std::optional<std::size_t> floor_of_labels;
    for (TextLine line, below; lines.size() <= max_heading_lines && source.read(line, column.value_or(0));) {
      if (!line.is_comment || block.lines.size() <= 2 * max_heading_lines) block.lines.push_back(line);
      if (!line.is_comment) lines.push_back(line);
      // pandas heads unnamed columns with ",0,1,2", and its index is below the empty cell.
      if (!line.is_comment && line.indent() == 1 && line.counts_from(1) && TextLines(source).read_row(below, 0) &&
          below.indent() == 0) {
        floor = lines.size();
      } else if (!line.is_comment && is_numbered_row(line)) {
        return true;
      } else if (!line.is_comment && column && is_number(sample(line))) {
        floor_of_labels = floor_of_labels.value_or(floor);
      } else if (const auto named = line.column_of(name)) {
        column = named;
        floor = lines.size();
      }
    }
    floor = floor_of_labels.value_or(floor);
    return false;
  }

  // Without a number in the column, any line will do that lets a message name the cause.
  Lines::iterator first_with_a_number() {
    auto found = lines.begin() + floor;
    const auto is_title = [&] {
      return found + 1 != lines.end() && found->separator == ' ' && found[1].separator != ' ';
    };
    while (found != lines.end() && (!is_number(sample(*found)) || is_title())) ++found;
    if (found != lines.end()) return found;
    return std::find_if(lines.begin() + floor, found,
                        [](auto& line) { return std::ranges::any_of(line.cells, is_number); });
  }

  [[nodiscard]] bool belongs_with(std::size_t index, const TextLine& row, bool is_numbered) const {
    const TextLine& line = lines[index];
    if (block.column == 0) {
      const bool is_half_numbers = 2 * std::ranges::count_if(line.cells, is_number) >= std::ssize(line.cells);
      // A line of units has words above the numbers, and only there.
      const auto is_alike = [](auto one, auto other) { return is_number(one) == is_number(other); };
      const bool is_like_row =
          index > 0 && heads(lines[index - 1], row) && line.cells.size() > 1 &&
          (sample(line).empty() || (!name.empty() && is_half_numbers)) &&
          std::ranges::equal(line.cells | std::views::drop(1), row.cells | std::views::drop(1), is_alike);
      return !is_word(line.lead()) || (column ? is_like_row : line.is_shaped_like(row) && is_half_numbers);
    }
    if (is_word(line.cell(0)) && line.cell(0) == lines[index + 1].cell(0)) return true;
    // Below a header, only units such as "(V)" differ from labelled rows. A title has blanks between its words.
    static const std::regex units(R"(^\W*units?\b)", std::regex::icase);
    const bool is_below_header = !name.empty() || (index > 0 && heads(lines[index - 1], row) &&
                                                   lines[index - 1].text.find(' ') == std::string_view::npos);
    if (!is_numbered && is_below_header)
      return !is_word(sample(line)) || is_number(line.cell(0)) ||
             (is_word(line.cell(0)) && sample(line).find_first_of("([-") != 0 && !has(line.text, units));
    if (starts_like_number(line.lead()))
      return line.text.find(row.separator) != std::string_view::npos || (line.width == 1 && is_number(line.lead()));
    return line.is_shaped_like(row) ? !is_word(sample(line))
                                    : is_number(sample(line)) && line.separator == row.separator;
  }

  // A line such as "Rate,1000" above numbered rows is a setting or a row with a label, by what stands around it.
  Lines::iterator past_settings(Lines::iterator top, Lines::iterator sure) {
    const auto has_sample = [&](auto& line) {
      if (sample(line).empty())
        return line.cells.size() > block.column &&
               std::any_of(line.cells.begin() + block.column, line.cells.end(), is_number);
      return is_number(sample(line)) || (is_lost(sample(line)) && sample(line) != "-");
    };
    const auto below_name = lines.begin() + floor;
    if (!name.empty() && below_name->is_shaped_like(*sure) && is_number(sample(*below_name))) return below_name;
    const auto numbered = std::find_if(top, sure, [](auto& line) { return is_value(line.cell(0)); });
    const auto labelled = std::find_if(top, numbered, has_sample);
    if (labelled == numbered) return numbered;
    const auto headers =
        name.empty() ? std::count_if(below_name, top, [&](auto& line) { return heads(line, *sure); }) : 1;
    // Some oscilloscopes write their settings to the left of the first rows.
    if (sure->indent() > 0 || std::ranges::adjacent_find(labelled, numbered, {}, &TextLine::lead) != numbered)
      return headers > 0 || top->lead() == labelled->lead() ? top : labelled;
    if (numbered->empty_lines_above > numbered[-1].empty_lines_above) return numbered;
    if (headers == 1) return top;
    block.settings =
        std::count_if(top, numbered, [&](auto& line) { return has_sample(line) && line.is_shaped_like(*sure); });
    return numbered;
  }
};

}  // namespace

HeadingBlock read_heading_block(TextLines& source, std::string_view wanted) {
  Search search =
      is_numeral(wanted) ? Search{source, "", std::stoul(std::string(wanted)) - 1} : Search{source, wanted, {}};
  HeadingBlock& block = search.block;
  Lines& lines = search.lines;
  const bool is_numbered = search.read_to_numbered_row();
  block.column = search.column.value_or(0);
  const auto sure = is_numbered ? lines.end() - 1 : search.first_with_a_number();
  if (sure == lines.end()) return block;

  auto top = sure;
  while (is_value(search.sample(*sure)) && top > lines.begin() + search.floor &&
         search.belongs_with(top - 1 - lines.begin(), *sure, is_numbered))
    --top;
  if (is_numbered && block.column > 0) top = search.past_settings(top, sure);
  if (top != lines.begin()) block.header = top[-1];
  block.first_rows.assign(top, lines.end());
  std::erase_if(block.lines, [&](const TextLine& line) { return line.number >= top->number; });
  return block;
}

}  // namespace cufft_bench

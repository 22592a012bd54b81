#include "io/text/cells.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "core/limits.hpp"
#include "core/number.hpp"
#include "core/text.hpp"

namespace permsea::io {
namespace {

bool is_blank(char c) { return c == ' ' || c == '\t'; }

std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

/// `text` with each quoted part turned to letters, so that no delimiter is seen there.
std::string masked(std::string_view text) {
  std::string plain(text);
  if (std::ranges::count(text, '"') % 2 != 0) return plain;
  bool inside = false;
  for (char& c : plain) {
    if (c == '"') inside = !inside;
    if (inside || c == '"') c = 'q';
  }
  return plain;
}

/// How well a delimiter explains some lines.
struct Fit {
  std::size_t parted = 0;   ///< Lines that it parts into two or more cells.
  std::size_t alike = 0;    ///< Of those, the most that have the same number of cells.
  std::size_t numbers = 0;  ///< Of their last few cells, those that are numbers.
};

Fit fit_of(const TextFile& file, std::span<const Line> lines, char delimiter) {
  constexpr std::size_t cells_tried = 50;
  Fit fit;
  Cells cells(file, delimiter);
  std::map<std::size_t, std::size_t> widths;
  for (const Line& line : lines) {
    const std::string text = masked(line.text);
    cells.split({text, line.number});
    if (cells.size() < 2) continue;
    ++fit.parted;
    fit.alike = std::max(fit.alike, ++widths[cells.size()]);
    const std::size_t used = cells.used();
    for (std::size_t i = used > cells_tried ? used - cells_tried : 1; i < used; ++i) {
      fit.numbers += is_number(parse_number(cells[i]).kind) ? 1 : 0;
    }
  }
  return fit;
}

}  // namespace

std::size_t closing_quote(std::string_view text, std::size_t open) {
  std::size_t at = text.find('"', open + 1);
  while (at != npos && at + 1 < text.size() && text[at + 1] == '"') at = text.find('"', at + 2);
  return at;
}

/// Returns where the cell ends, or npos if its quotes do not enclose it, and so are plain text.
std::size_t Cells::take_quoted(std::string_view text, std::size_t open) {
  const std::size_t close = closing_quote(text, open);
  if (close == npos) return npos;
  std::size_t end = close + 1;
  while (delimiter_ != blanks && end < text.size() && text[end] == ' ') ++end;
  if (end < text.size() && text[end] != delimiter_ &&
      !(delimiter_ == blanks && text[end] == '\t')) {
    return npos;
  }
  std::string_view inside = text.substr(open + 1, close - open - 1);
  if (std::ranges::any_of(inside, [](char c) { return c == '"' || is_control(c); })) {
    unescaped_.reserve(text.size());  // Never grows again for this line, so views stay valid.
    const std::size_t start = unescaped_.size();
    for (std::size_t i = 0; i < inside.size(); i += inside[i] == '"' ? 2 : 1) {
      unescaped_ += is_control(inside[i]) ? ' ' : inside[i];
    }
    inside = std::string_view(unescaped_).substr(start);
  }
  cells_.push_back(trimmed(inside));
  return end;
}

std::string_view Cells::split_first(const Line& line, std::size_t count) {
  cells_.clear();
  unescaped_.clear();
  const std::string_view text = delimiter_ == blanks ? trimmed(line.text) : line.text;
  const std::vector<std::string>& missing = file_.options().missing;
  const char delimiter = delimiter_;
  const char other_delimiter = delimiter == blanks ? '\t' : delimiter;
  for (std::size_t at = 0; at <= text.size(); ++at) {
    if (cells_.size() == count) return text.substr(at);
    while (at < text.size() && is_blank(text[at]) && (text[at] != '\t' || delimiter != '\t')) ++at;
    // Excel keeps ="SEPT7" from becoming a date.
    const std::size_t open = at < text.size() && text[at] == '=' ? at + 1 : at;
    std::size_t end = open < text.size() && text[open] == '"' ? take_quoted(text, open) : npos;
    if (end == npos) {
      end = at;
      while (end < text.size() && text[end] != delimiter && text[end] != other_delimiter) ++end;
      std::size_t last = end;
      while (last > at && is_blank(text[last - 1])) --last;
      cells_.emplace_back(text.data() + at, last - at);
    }
    if (!missing.empty() && std::ranges::count(missing, cells_.back()) > 0 &&
        !is_number(parse_number(cells_.back()).kind))
      cells_.back() = "NA";
    if (cells_.size() > limits::cells.most) limits::cells.refuse(file_.where(line.number));
    at = end;
  }
  return {};
}

std::size_t Cells::used() const {
  std::size_t count = cells_.size();
  while (count > 0 && cells_[count - 1].empty()) --count;
  return count;
}

std::vector<std::string> Cells::strings() const {
  std::vector<std::string> copies(used());
  std::transform(cells_.begin(), cells_.begin() + copies.size(), copies.begin(), printable);
  return copies;
}

char detect_delimiter(TextFile& file) {
  if (const auto next = file.peek(); !next.empty() && next[0].text.starts_with("sep=")) {
    const std::string_view stated = next[0].text.substr(4, 1);
    file.skip(1);
    if (stated == "," || stated == ";") return stated[0];
  }
  const std::vector<Line> lines = content_ahead(file, 60);
  const auto parts_most = [&](const Fit& fit) { return 2 * fit.parted >= lines.size(); };
  if (parts_most(fit_of(file, lines, '\t'))) return '\t';
  const Fit semicolon = fit_of(file, lines, ';');
  const Fit comma = fit_of(file, lines, ',');
  const Fit spaces = fit_of(file, lines, blanks);
  // Decimal commas part lines as evenly as what lies between the numbers, but leave no more
  // numbers.
  const bool commas_fit_better = comma.numbers > semicolon.numbers ||
                                 (semicolon.numbers == 0 && 3 * comma.alike > 4 * semicolon.alike);
  if (parts_most(semicolon) && !(parts_most(comma) && commas_fit_better)) return ';';
  const bool spaces_part_numbers = parts_most(spaces) && spaces.numbers > 0 &&
                                   spaces.numbers >= comma.numbers && spaces.alike >= comma.alike;
  if (parts_most(comma) && !spaces_part_numbers) return ',';
  return parts_most(spaces) ? blanks : '\t';
}

bool has_content(const Line& line) {
  const std::size_t first = line.text.find_first_not_of("\t ,;\"");
  if (first == npos || closes_table(line)) return false;
  const bool in_first_cell = line.text.find_first_not_of(" \"") == first;
  if (line.text[first] != '#' || !in_first_cell) return true;
  const std::string_view rest = line.text.substr(first);
  return is_spreadsheet_error(rest.substr(0, rest.find_first_of("\t ,;\"")));
}

bool closes_table(const Line& line) {
  const std::size_t first = line.text.find_first_not_of("\" ");
  return first != npos && line.text[first] == '!' && line.text.find("_table_end") != npos;
}

bool could_be_name(std::string_view cell) {
  return cell.size() > 1 && cell[1] != ' ' && cell[1] != '#';
}

void warn_of_hash_rows(const Origin& file, const std::vector<std::string>& rows, bool as_data) {
  if (rows.empty()) return;
  file.warn("hash-rows",
            fmt::format("{} starting with # {}: {}; `hash_rows=data` or comments settles it",
                        counted(rows.size(), "row"),
                        as_data ? "read as data" : "passed over as commented out", examples(rows)));
}

std::vector<Line> content_ahead(TextFile& file, std::size_t most) {
  std::vector<Line> lines;
  for (const Line& line : file.peek()) {
    if (lines.size() == most) break;
    if (has_content(line)) lines.push_back(line);
  }
  return lines;
}

void skip_to(TextFile& file, std::size_t number) {
  const auto lines = file.peek();
  file.skip(std::ranges::lower_bound(lines, number, {}, &Line::number) - lines.begin());
}

}  // namespace permsea::io

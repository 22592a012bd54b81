#include "io/text/layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "core/limits.hpp"
#include "core/names.hpp"
#include "core/number.hpp"

namespace permsea::io {
namespace {

using Holds = Column::Holds;

constexpr std::size_t sampled_rows = 200;
constexpr std::size_t sampled_cells = 50'000;
constexpr std::size_t most_titles = 20;

struct SampledRow {
  Line line;
  std::vector<std::string> cells;  ///< Without the empty ones at the end.
  std::size_t written = 0;         ///< With them.

  [[nodiscard]] std::string_view at(std::size_t column) const {
    return column < cells.size() ? std::string_view(cells[column]) : std::string_view();
  }
  [[nodiscard]] std::size_t filled() const { return cells.size() - std::ranges::count(cells, ""); }
  [[nodiscard]] std::size_t first_filled() const {
    return std::ranges::find_if_not(cells, &std::string::empty) - cells.begin();
  }
};
using Rows = std::span<const SampledRow>;

SampledRow row_of(const TextFile& file, const Line& line, char delimiter) {
  Cells cells(file, delimiter);
  cells.split(line);
  // Ranked lists are not held in memory, so there may be as many as a line can hold.
  if (!file.options().all_columns) limits::columns.check(cells.used(), file.where(line.number));
  return {line, cells.strings(), cells.size()};
}

std::vector<SampledRow> rows_ahead(TextFile& file, char delimiter) {
  std::vector<SampledRow> rows;
  std::size_t cells = 0;
  for (const Line& line : content_ahead(file, sampled_rows)) {
    if (cells > sampled_cells && rows.size() > most_titles) break;
    rows.push_back(row_of(file, line, delimiter));
    cells += rows.back().cells.size();
  }
  if (rows.size() != 1 || file.options().hash_rows == "comments") return rows;
  // Every row below the header may start with #, as samples named #1, #2 and so on do.
  for (const Line& line : file.peek()) {
    if (line.number <= rows[0].line.number || rows.size() > most_titles) continue;
    SampledRow row = row_of(file, line, delimiter);
    if (row.written == rows[0].written && row.filled() > 1 && could_be_name(row.at(0)))
      rows.push_back(std::move(row));
  }
  return rows;
}

template <typename Measure>
std::size_t median(Rows rows, Measure measure) {
  std::vector<std::size_t> values;
  for (const SampledRow& row : rows) values.push_back(measure(row));
  std::ranges::sort(values);
  return values[values.size() / 2];
}

std::size_t widest(Rows rows) {
  std::size_t width = 0;
  for (const SampledRow& row : rows) width = std::max(width, row.cells.size());
  return width;
}

/// "1,234.5", "(2.5)" or "12 %": not read, but it must be refused and not passed over as text.
bool is_misspelt_number(std::string_view cell) {
  return cell.find_first_of("0123456789") <= 1 &&
         cell.find_first_not_of("0123456789.,' %)", 1) == std::string_view::npos &&
         cell.find_first_of("0123456789-+(") == 0;
}

Holds holds_of(Rows rows, std::size_t column) {
  std::size_t numbers = 0;
  std::size_t words = 0;
  std::size_t empty = 0;
  std::size_t in_sequence = 0;
  const std::size_t start = rows[0].at(column) == "0" ? 0 : 1;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const std::string_view cell = rows[i].at(column);
    const Number::Kind kind = parse_number(cell).kind;
    if (kind != Number::Kind::missing)
      ++(is_number(kind) || is_misspelt_number(cell) ? numbers : words);
    empty += cell.empty() ? 1 : 0;
    in_sequence += parse_count(cell) == start + i ? 1 : 0;
  }
  if (empty == rows.size()) return Holds::nothing;
  if (words > numbers) return Holds::text;
  const bool counts_rows = in_sequence == rows.size() && rows.size() > 3;
  return counts_rows && column == rows[0].first_filled() ? Holds::row_numbers : Holds::numbers;
}

/// Tells titles and headers from data, by what the later rows of the sample look like.
class Body {
 public:
  explicit Body(Rows rows)
      : filled_(median(rows, std::mem_fn(&SampledRow::filled))),
        written_(median(rows, std::mem_fn(&SampledRow::written))) {
    for (std::size_t column = 0, width = widest(rows); column < width; ++column) {
      if (holds_of(rows, column) == Holds::numbers) numeric_.push_back(column);
    }
    // The first column may be of Entrez ids, among which a name proves nothing.
    if (numeric_.size() > 1 && numeric_[0] == rows[0].first_filled()) {
      numeric_.erase(numeric_.begin());
    }
  }

  /// Whether `row` has words where the body has numbers, or begins as only a header does.
  [[nodiscard]] bool is_header(const SampledRow& row) const {
    if (filled_ == 1) return is_gene_heading(row.at(row.first_filled()));
    if (count(row, Number::Kind::text) > numbers_in(row)) return true;
    // Samples and clusters are often numbered.
    const bool empty_corner = row.at(0).empty() && row.filled() + 1 >= filled_;
    const bool one_short = row.written + 1 == written_;
    const std::string_view corner = row.at(row.first_filled());
    return filled_ > 2 && (is_gene_heading(corner) || is_sample_heading(corner) ||
                           ((empty_corner || one_short) && has_no_fractions(row)));
  }

  /// How many of `rows` come before the header or, without one, before the data.
  [[nodiscard]] std::size_t titles(Rows rows) const {
    std::size_t skipped = 0;
    while (skipped + 1 < rows.size() && is_narrow(rows[skipped])) ++skipped;
    // Titles of any width are known by a blank line, or an unmistakable header, below them.
    for (std::size_t i = skipped + 1; i + 1 < std::min(rows.size(), most_titles); ++i) {
      const SampledRow& row = rows[i];
      const bool apart = row.line.number > rows[i - 1].line.number + 1;
      const bool names_genes = std::ranges::any_of(row.cells, is_gene_heading);
      const bool after_data = !is_narrow(rows[i - 1]) && numbers_in(rows[i - 1]) > 0;
      const bool is_plain_to_see = names_genes ? apart || !after_data : apart && !after_data;
      if (is_plain_to_see && is_header(row) && !is_narrow(row)) return i;
      if (after_data && numbers_in(row) > 0) break;
    }
    return skipped;
  }

 private:
  [[nodiscard]] bool is_narrow(const SampledRow& row) const {
    const bool has_values = numbers_in(row) + count(row, Number::Kind::missing) > 0;
    const bool empty_corner = row.at(0).empty() && row.cells.size() == filled_;
    if (empty_corner) return false;
    if (row.filled() == 1 && filled_ > 1) return !has_values;
    return 2 * row.filled() < filled_ && (row.written < filled_ || !has_values);
  }

  [[nodiscard]] std::size_t count(const SampledRow& row, Number::Kind kind) const {
    return std::ranges::count_if(numeric_, [&](std::size_t column) {
      return !row.at(column).empty() && parse_number(row.at(column)).kind == kind;
    });
  }

  [[nodiscard]] std::size_t numbers_in(const SampledRow& row) const {
    return std::ranges::count_if(
        numeric_, [&](std::size_t column) { return is_number(parse_number(row.at(column)).kind); });
  }

  static bool has_no_fractions(const SampledRow& row) {
    return std::ranges::all_of(
        row.cells, [](const std::string& cell) { return cell.empty() || is_digits(cell); });
  }

  std::size_t filled_;
  std::size_t written_;
  Indices numeric_;
};

/// The comment just above `first`, if it is a header, as "#gene logFC t" is.
SampledRow commented_header(TextFile& file, const SampledRow& first, char delimiter) {
  for (const Line& line : file.peek()) {
    if (line.number + 1 != first.line.number || !line.text.starts_with('#')) continue;
    SampledRow row = row_of(file, {line.text.substr(1), line.number}, delimiter);
    if (row.cells.size() == first.cells.size() && is_gene_heading(row.at(0))) return row;
  }
  return {};
}

void note_titles(const TextFile& file, Rows titles) {
  if (titles.empty()) return;
  std::vector<std::string> texts;
  for (const SampledRow& row : titles) texts.push_back(quote(row.at(row.first_filled())));
  file.note("skipped-lines", fmt::format("skipped {} above the table: {}",
                                         counted(titles.size(), "line"), examples(texts)));
}

/// The headings of rows that have one cell more than `header`.
std::vector<std::string> widened(const SampledRow& header, Rows body) {
  std::vector<std::string> headings = header.cells;
  const bool starts_with_names = holds_of(body, 0) != Holds::numbers;
  const bool heads_them = is_gene_heading(header.at(0)) && holds_of(body, 0) == Holds::text &&
                          holds_of(body, 1) != Holds::text;
  const bool padded = header.written > headings.size();
  if (padded &&
      (heads_them || (!starts_with_names && holds_of(body, headings.size()) == Holds::text))) {
    headings.emplace_back();
  } else if (!heads_them) {
    headings.insert(headings.begin(), "");  // R leaves out the heading of its row names.
  }
  return headings;
}

/// `header` has no cells if there is none.
Layout layout_of(Rows body, const SampledRow& header, char delimiter) {
  Layout layout = {delimiter, !header.cells.empty(), {}, 0};
  const std::size_t written = median(body, std::mem_fn(&SampledRow::written));
  const std::size_t width = std::min(written, widest(body));
  std::vector<std::string> headings = header.cells;
  if (!layout.has_header) {
    headings.resize(width);
  } else if (width == headings.size() + 1) {
    headings = widened(header, body);
  }
  for (std::size_t index = 0; index < headings.size(); ++index) {
    Column column = {headings[index], {}, holds_of(body, index)};
    for (const SampledRow& row : body) column.sample.emplace_back(row.at(index));
    if (column.holds == Holds::nothing && !column.heading.empty() && index < written) {
      column.holds = Holds::numbers;
    }
    if (column.holds == Holds::numbers) layout.least_cells = index + 1;
    layout.columns.push_back(std::move(column));
  }
  return layout;
}

}  // namespace

std::optional<std::size_t> Layout::find(std::initializer_list<std::string_view> plain) const {
  for (std::size_t index = 0; index < columns.size(); ++index) {
    if (heading_is(columns[index].heading, plain)) return index;
  }
  return std::nullopt;
}

std::string Layout::name_of(std::size_t column) const {
  const std::string& heading = columns[column].heading;
  return heading.empty() ? fmt::format("column{}", column + 1) : heading;
}

std::string Layout::names_of(const Indices& chosen) const { return listed(chosen, namer()); }

bool is_sample_heading(std::string_view heading) {
  return heading_is(heading,
                    {"sample", "samples", "sampleid", "samplename", "id", "name", "names", "run"});
}

bool is_list_heading(std::string_view heading) {
  return heading_is(heading, {"cluster", "clusterid", "group", "contrast", "comparison", "label",
                              "celltype", "coef", "condition", "ident", "list"});
}

Layout read_layout(TextFile& file, char delimiter, Header header) {
  if (file.is_frame()) header = Header::first_line;
  const std::vector<SampledRow> sample = rows_ahead(file, delimiter);
  const auto no_rows = [&] {
    return file.error("there are no rows of data", "Check the step that wrote the file.");
  };
  if (sample.empty()) throw no_rows();
  const Body body(Rows(sample).subspan(sample.size() / 2));
  const std::size_t titles = header == Header::first_line ? 0 : body.titles(sample);
  note_titles(file, Rows(sample).first(titles));
  Rows rows = Rows(sample).subspan(titles);

  const bool has_header = header != Header::detect || body.is_header(rows[0]);
  const SampledRow headings = has_header ? rows[0] : commented_header(file, rows[0], delimiter);
  const std::size_t last_title = titles > 0 ? sample[titles - 1].line.number : 0;
  if (has_header) rows = rows.subspan(1);
  if (rows.empty()) throw no_rows();
  skip_to(file, std::max(last_title, headings.line.number) + 1);
  return layout_of(rows, headings, delimiter);
}

void split_row(const TextFile& file, const Layout& layout, const Line& line, Cells& cells) {
  cells.split(line);
  const std::size_t width = layout.columns.size();
  if (cells.size() >= layout.least_cells && cells.used() <= width) return;
  const bool is_short = cells.size() < layout.least_cells;
  throw file.error(line.number,
                   fmt::format("row {} has {}, but the table has {}", quote(cells[0]),
                               counted(is_short ? cells.size() : cells.used(), "cell"),
                               counted(width, "column")),
                   is_short ? "Write NA for a missing value, and check that the file is complete."
                            : "Put quotes around any cell that holds the delimiter.");
}

}  // namespace permsea::io

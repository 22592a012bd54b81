#include "io/text/table.hpp"

#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include "core/limits.hpp"
#include "core/number.hpp"
#include "core/parallel.hpp"
#include "core/platform.hpp"
#include "core/serial_queue.hpp"
#include "io/lists/turned_table.hpp"

namespace permsea::io {
namespace {

using Kind = Number::Kind;

constexpr std::size_t kinds = static_cast<std::size_t>(Kind::text) + 1;
constexpr std::size_t tasks_per_thread = 4;

/// The first cell of some kind in a column.
struct Sighting {
  std::size_t column;  ///< Among the number columns.
  Kind kind;
  std::size_t line;
  std::size_t row;
  std::string cell;
};

/// What one thread has met. It takes rows in ascending order, so its first is its earliest.
struct Witness {
  std::vector<std::uint8_t> seen;  ///< For each number column, a bit for each kind.
  std::vector<Sighting> sightings;

  void add(Sighting sighting) {
    seen[sighting.column] |= 1U << static_cast<unsigned>(sighting.kind);
    sightings.push_back(std::move(sighting));
  }
};

using Firsts = std::array<const Sighting*, kinds>;

const Sighting* first_of(const Firsts& firsts, Kind kind) {
  return firsts[static_cast<std::size_t>(kind)];
}

/// Calls store(index, cell, number) for `count` cells in one pass over `text`. Returns false,
/// having stored only some, unless `text` is just those cells with no quotes or padding.
/// A number in C's notation is given as Kind::point even if it has none.
template <typename Store>
bool scan_numbers(std::string_view text, char delimiter, std::size_t count, Store store) {
  if (text.empty()) return false;
  const char* at = text.data();
  const char* const end = at + text.size();
  for (std::size_t index = 0;; ++at) {
    const char* const start = at;
    // fast_float gives the bits of std::from_chars, and is about a fifth faster for being inlined.
    Number number = {0, Kind::point};
    at = fast_float::from_chars(start, end, number.value).ptr;
    if (at == start || (at != end && *at != delimiter) || !std::isfinite(number.value)) {
      at = std::find(at, end, delimiter);
      const bool unusual = std::any_of(start, at, [](char c) { return c <= '"'; });
      if (unusual || (at == start && delimiter == blanks)) return false;
      number = parse_number({start, at});
    }
    store(index++, {start, at}, number);
    if (index == count || at == end) return index == count && at == end;
  }
}

/// Page faults would otherwise take a third of the time of loading a large matrix.
void reserve_in_huge_pages(std::vector<double>& values, std::size_t count) {
  values.reserve(count);
  platform::prefer_huge_pages(values.data(), count * sizeof(double));
}

class TableReader {
 public:
  TableReader(TextFile& file, const Layout& layout, const Indices& text_columns,
              const Indices& number_columns, unsigned threads, TurnedTable* store)
      : file_(file),
        store_(store),
        layout_(layout),
        text_columns_(text_columns),
        number_columns_(number_columns),
        witnesses_(std::max(threads, 1U), {std::vector<std::uint8_t>(number_columns.size()), {}}),
        to_store_(threads > 1 ? passing_.size() - 1 : 0) {
    table_.numbers = number_columns;
    table_.texts.resize(text_columns.size());
    numbers_come_last_ = file.options().missing.empty() && !number_columns.empty() &&
                         std::ranges::is_sorted(number_columns) &&
                         std::ranges::adjacent_find(number_columns) == number_columns.end() &&
                         number_columns[0] + number_columns.size() == layout.columns.size() &&
                         std::ranges::max(text_columns) < number_columns[0];
  }

  Table read() {
    std::vector<Line> lines;
    for (auto block = file_.peek(); !block.empty(); block = file_.peek()) {
      lines.clear();
      std::ranges::copy_if(block, std::back_inserter(lines),
                           [&](const Line& line) { return is_row(line); });
      if (!lines.empty()) read_rows(lines);
      file_.skip(block.size());
    }
    to_store_.finish();
    judge_columns();
    if (file_.options().hash_rows.empty()) {
      warn_of_hash_rows(file_, hash_data_, true);
      warn_of_hash_rows(file_, hash_comments_, false);
    }
    return std::move(table_);
  }

 private:
  /// A line that starts with # is a row if it has the shape of one, unless it is the # that keeps
  /// its name from matching.
  bool is_row(const Line& line) {
    if (has_content(line)) return true;
    table_.is_closed |= closes_table(line);
    const std::string& rule = file_.options().hash_rows;
    Cells cells(file_, layout_.delimiter);
    cells.split(line);
    if (rule == "comments" || !cells[0].starts_with('#') || !has_shape_of_row(cells)) return false;
    const Vocabulary* const known = layout_.known;
    const std::string_view name = cells[0];
    const bool is_known = known != nullptr && known->has(name);
    const bool hides_gene = known != nullptr && known->has(name.substr(1));
    const bool is_data = rule == "data" || is_known || (could_be_name(name) && !hides_gene);
    (is_data ? hash_data_ : hash_comments_).push_back(quote(name));
    return is_data;
  }

  [[nodiscard]] bool has_shape_of_row(const Cells& cells) const {
    const std::size_t width = layout_.columns.size();
    if (cells.size() < width || cells.used() > width || cells.used() < 2) return false;
    bool has_number = number_columns_.empty();
    for (const std::size_t column : number_columns_) {
      const Kind kind = parse_number(cells[column]).kind;
      if (kind == Kind::text) return false;
      has_number |= is_number(kind);
    }
    return has_number;
  }

  void read_rows(const std::vector<Line>& lines) {
    const std::size_t first_row = table_.rows;
    double* const values = make_room(lines);
    const std::size_t width = number_columns_.size();
    const std::size_t share = lines.size() / (tasks_per_thread * witnesses_.size()) + 1;
    parallel_for((lines.size() + share - 1) / share, witnesses_.size(),
                 [&](std::size_t task, unsigned thread) {
                   Cells cells(file_, layout_.delimiter);
                   const std::size_t end = std::min(lines.size(), (task + 1) * share);
                   for (std::size_t i = task * share; i < end; ++i) {
                     read_row(lines[i], first_row + i, values + i * width, cells,
                              witnesses_[thread]);
                   }
                 });
    if (store_ == nullptr) return;
    for (std::size_t i = 0; i < lines.size(); ++i) table_.values.push_back(values[i * width]);
    to_store_.push(
        [this, rows = std::span(values, lines.size() * width)] { store_->append(rows); });
  }

  /// Returns where the numbers of `lines` go.
  double* make_room(const std::vector<Line>& lines) {
    std::size_t bytes = 0;
    Cells cells(file_, layout_.delimiter);
    for (const Line& line : lines) {
      bytes += line.text.size() + 1;
      // A row too short to fill its place is refused before that place is allocated.
      if (line.text.size() + 1 < layout_.least_cells) split_row(file_, layout_, line, cells);
    }
    const std::size_t width = number_columns_.size();
    if (store_ == nullptr && table_.rows == 0 && file_.known_size() > 2 * bytes) {
      // Growing by doubling would copy the matrix several times.
      const std::size_t rows =
          std::min(file_.known_size() * lines.size() / bytes, limits::rows.most);
      if (rows * width <= limits::values.most) {
        reserve_in_huge_pages(table_.values, (rows + rows / 16) * width);
      }
    }
    table_.rows += lines.size();
    limits::rows.check(table_.rows, file_.name());
    for (auto& column : table_.texts) column.resize(table_.rows);
    if (store_ != nullptr) {
      std::vector<double>& room = passing_[blocks_++ % passing_.size()];
      room.resize(lines.size() * width);
      return room.data();
    }
    limits::values.check(table_.rows * width, file_.name());
    table_.values.resize(table_.rows * width);
    return table_.values.data() + (table_.rows - lines.size()) * width;
  }

  void read_row(const Line& line, std::size_t row, double* values, Cells& cells, Witness& witness) {
    const auto store = [&, seen = witness.seen.data()](std::size_t column, std::string_view cell,
                                                       Number number) {
      values[column] = number.value;
      const unsigned bit = 1U << static_cast<unsigned>(number.kind);
      if ((seen[column] & bit) == 0) [[unlikely]] {
        // Only a column's first point matters, so only until then is one looked for.
        if (number.kind == Kind::point && std::ranges::find(cell, '.') == cell.end()) return;
        witness.add({column, number.kind, line.number, row, std::string(cell)});
      }
    };
    if (!numbers_come_last_ || !scan_numbers(cells.split_first(line, number_columns_[0]),
                                             layout_.delimiter, number_columns_.size(), store)) {
      split_row(file_, layout_, line, cells);
      for (std::size_t i = 0; i < number_columns_.size(); ++i) {
        store(i, cells[number_columns_[i]], parse_number(cells[number_columns_[i]]));
      }
    }
    for (std::size_t i = 0; i < text_columns_.size(); ++i) {
      table_.texts[i][row] = printable(cells[text_columns_[i]]);
    }
  }

  void judge_columns() {
    std::vector<Firsts> firsts(number_columns_.size());
    bool commas_proven = false;
    for (const Witness& witness : witnesses_) {
      for (const Sighting& sighting : witness.sightings) {
        const Sighting*& first = firsts[sighting.column][static_cast<std::size_t>(sighting.kind)];
        if (first == nullptr || sighting.line < first->line) first = &sighting;
        commas_proven |= sighting.kind == Kind::comma;
      }
    }
    if (commas_proven) file_.note("decimal-comma", "commas in numbers are read as decimal marks");
    for (const Firsts& column : firsts) table_.flaws.push_back(flaw_of(column, commas_proven));
  }

  [[nodiscard]] std::optional<InputError> flaw_of(const Firsts& firsts, bool commas_proven) const {
    if (const Sighting* text = first_of(firsts, Kind::text)) {
      return flaw(*text, "is not a number",
                  "Write a plain number, with no units or thousands marks, or NA if it is missing. "
                  "`missing` names another word for that.");
    }
    const Sighting* const point = first_of(firsts, Kind::point);
    const Sighting* const unsure = first_of(firsts, Kind::unsure_comma);
    const Sighting* const sure = first_of(firsts, Kind::comma);
    const Sighting* const comma = sure != nullptr ? sure : unsure;
    if (comma != nullptr && point != nullptr) {
      return flaw(
          *comma,
          fmt::format("has a comma, but {} on line {} has a point", point->cell, point->line),
          "Use one decimal mark throughout, and no thousands marks.");
    }
    if (unsure != nullptr && !commas_proven) {
      return flaw(*unsure, "has a comma that may mark either decimals or thousands",
                  "Save the numbers with a decimal point, and no thousands marks.");
    }
    return std::nullopt;
  }

  [[nodiscard]] InputError flaw(const Sighting& sighting, const std::string& cause,
                                const std::string& remedy) const {
    const std::string& heading = layout_.columns[number_columns_[sighting.column]].heading;
    return file_.error(
        sighting.line,
        fmt::format("{} for {}{} {}", quote(sighting.cell), table_.texts[0][sighting.row],
                    heading.empty() ? "" : " in column " + heading, cause),
        remedy);
  }

  TextFile& file_;
  TurnedTable* store_;
  /// Blocks of rows on their way to the store, used in turn. One is free of `to_store_`.
  std::array<std::vector<double>, 4> passing_;
  std::size_t blocks_ = 0;
  const Layout& layout_;
  const Indices& text_columns_;
  const Indices& number_columns_;
  std::vector<Witness> witnesses_;
  bool numbers_come_last_ = false;  ///< As in a matrix, whose rows need not be split.
  Table table_;
  Names hash_data_;
  Names hash_comments_;
  SerialQueue to_store_;
};

}  // namespace

std::vector<double> Table::values_of(std::size_t column) const {
  const std::size_t index = index_of(column);
  if (const auto& flaw = flaws.at(index)) throw InputError(*flaw);
  std::vector<double> found(rows);
  for (std::size_t row = 0; row < rows; ++row) found[row] = values[row * numbers.size() + index];
  return found;
}

Table read_table(TextFile& file, const Layout& layout, const Indices& text_columns,
                 const Indices& number_columns, unsigned threads, TurnedTable* store) {
  return TableReader(file, layout, text_columns, number_columns, threads, store).read();
}

}  // namespace permsea::io

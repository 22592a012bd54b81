#include "analyses/held/arrays.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>

#include "core/require.hpp"

namespace permsea::analyses {
namespace {

using Visit = io::CellTable::Visit;

constexpr std::size_t values_per_visit = std::size_t{1} << 16;

template <class Number>
void read_as(const void* data, std::int64_t first, std::int64_t step, std::span<double> into) {
  const Number* const numbers = static_cast<const Number*>(data) + first;
  for (std::int64_t i = 0; i < std::ssize(into); ++i) into[i] = double(numbers[i * step]);
}

/// Along whichever axis has its values nearer to each other.
void scan_panel(const held::Array& panel, std::uint32_t left, const Visit& visit) {
  const bool by_rows = panel.columns > 1 && std::abs(panel.column_step) < std::abs(panel.row_step);
  const std::int64_t line_step = by_rows ? panel.row_step : panel.column_step;
  std::vector<double> values(by_rows ? panel.columns : panel.rows);
  std::vector<io::MatrixEntry> entries;
  for (std::uint32_t line = 0; line < (by_rows ? panel.rows : panel.columns); ++line) {
    read_numbers(panel, line * line_step, by_rows ? panel.column_step : panel.row_step, values);
    entries.clear();
    for (std::uint32_t i = 0; i < values.size(); ++i) {
      if (values[i] != 0)
        entries.push_back({left + (by_rows ? i : line), by_rows ? line : i, values[i]});
    }
    visit(entries);
  }
}

void scan_sparse(const held::Sparse& matrix, std::size_t lines, std::size_t length,
                 const Visit& visit) {
  const std::vector<double> starts = part_of(matrix.offsets, 0, matrix.offsets.rows);
  require_sound_sparse(starts.size() == lines + 1 && starts.front() == 0 &&
                       std::ranges::is_sorted(starts) &&
                       starts.back() <= double(std::min(matrix.values.rows, matrix.indices.rows)));
  const auto stored = std::size_t(starts.back());
  std::vector<io::MatrixEntry> entries;
  std::uint32_t line = 0;
  for (std::size_t first = 0; first < stored; first += values_per_visit) {
    const std::size_t count = std::min(values_per_visit, stored - first);
    const std::vector<double> places = part_of(matrix.indices, first, count);
    const std::vector<double> values = part_of(matrix.values, first, count);
    entries.clear();
    for (std::size_t i = 0; i < count; ++i) {
      while (starts[line + 1] <= double(first + i)) ++line;
      require_sound_sparse(places[i] >= 0 && places[i] < double(length));
      const auto place = std::uint32_t(places[i]);
      if (values[i] == 0) continue;
      entries.push_back({matrix.by_rows ? place : line, matrix.by_rows ? line : place, values[i]});
    }
    visit(entries);
  }
}

std::size_t rows_of(const held::Column& column) {
  return column.values.data == nullptr && column.labels ? column.labels->size()
                                                        : column.values.rows;
}

void append_cell(std::string& text, std::string_view cell) {
  if (cell.find_first_of("\t\n\r\",; ") == std::string_view::npos) return void(text += cell);
  text += '"';
  for (const char c : cell) text.append(c == '"' ? 2 : 1, c);
  text += '"';
}

}  // namespace

std::vector<float> first_two_columns(const held::Array& array, io::RowRange rows) {
  PERMSEA_REQUIRE(array.columns >= 2 && rows.first + rows.count <= array.rows);
  std::vector<double> both(2 * rows.count);
  for (std::size_t i = 0; i < rows.count; ++i)
    read_numbers(array, std::int64_t(rows.first + i) * array.row_step, array.column_step,
                 std::span(both).subspan(2 * i, 2));
  return {both.begin(), both.end()};
}

void require_sound_sparse(bool sound) {
  if (sound) return;
  throw InputError("the indices of the sparse matrix do not fit its shape and values",
                   "Its check_format() says what is wrong.");
}

void read_numbers(const held::Array& array, std::int64_t first, std::int64_t step,
                  std::span<double> into) {
  // In the order of Array::Type.
  static constexpr std::array readers = {
      read_as<double>,        read_as<float>,        read_as<std::int8_t>,  read_as<std::int16_t>,
      read_as<std::int32_t>,  read_as<std::int64_t>, read_as<std::uint8_t>, read_as<std::uint16_t>,
      read_as<std::uint32_t>, read_as<std::uint64_t>};
  readers.at(std::size_t(array.type))(array.data, first, step, into);
}

std::vector<double> part_of(const held::Array& array, std::size_t first, std::size_t count) {
  std::vector<double> numbers(count);
  read_numbers(array, std::int64_t(first) * array.row_step, array.row_step, numbers);
  return numbers;
}

void scan(const held::Matrix& matrix, const Visit& visit) {
  const auto& [rows, columns, panels, sparse, stream] = matrix;
  for (std::uint32_t first = 0; stream && first < columns; first += stream->columns_at_once) {
    std::vector<io::MatrixEntry> moved;
    scan(stream->fetch(first, std::min(stream->columns_at_once, columns - first)),
         [&](std::span<const io::MatrixEntry> entries) {
           moved.assign(entries.begin(), entries.end());
           for (io::MatrixEntry& entry : moved) entry.cell += first;
           visit(moved);
         });
  }
  if (sparse)
    scan_sparse(*sparse, sparse->by_rows ? rows : columns, sparse->by_rows ? columns : rows, visit);
  std::uint32_t left = 0;
  for (const held::Array& panel : panels) {
    scan_panel(panel, left, visit);
    left += panel.columns;
  }
}

std::vector<std::string> cells_of(const held::Column& column, io::RowRange rows) {
  std::vector<std::string> texts;
  if (column.values.data == nullptr && column.labels) {
    const auto own = std::span(*column.labels).subspan(rows.first, rows.count);
    return {own.begin(), own.end()};
  }
  for (const double value : part_of(column.values, rows.first, rows.count)) {
    if (column.labels ? value < 0 : std::isnan(value)) {
      texts.emplace_back();
    } else if (column.labels) {
      texts.push_back(column.labels->at(std::size_t(value)));
    } else if (column.values.type == held::Array::Type::f32) {
      texts.push_back(fmt::format("{}", float(value)));
    } else {
      texts.push_back(fmt::format("{}", value));
    }
  }
  return texts;
}

std::string text_of(const held::Frame& frame) {
  constexpr std::size_t rows_at_once = 256;
  std::string text;
  const auto add_row = [&](const auto& cell_of) {
    for (std::size_t column = 0; column < frame.size(); ++column) {
      append_cell(text, cell_of(column));
      text += column + 1 < frame.size() ? '\t' : '\n';
    }
  };
  add_row([&](std::size_t column) { return std::string_view(frame[column].name); });
  const std::size_t rows = frame.empty() ? 0 : rows_of(frame.front());
  std::vector<held::Names> cells(frame.size());
  for (std::size_t first = 0; first < rows; first += rows_at_once) {
    for (std::size_t column = 0; column < frame.size(); ++column) {
      PERMSEA_REQUIRE(rows_of(frame[column]) == rows);
      cells[column] = cells_of(frame[column], {first, std::min(rows_at_once, rows - first)});
    }
    for (std::size_t row = 0; row < cells.front().size(); ++row)
      add_row([&](std::size_t column) { return std::string_view(cells[column][row]); });
  }
  return text;
}

SheetColumn sheet_column(const held::Column& column) {
  io::CellColumn kind = cell_column(column);
  return {
      column.name, kind.cells({0, rows_of(column)}), kind.holds, {}, std::move(kind.categories)};
}

io::CellColumn cell_column(const held::Column& column) {
  return {column.name,
          column.holds_classes ? SheetColumn::Holds::classes : SheetColumn::Holds::unknown,
          std::bind_front(cells_of, std::cref(column)),
          column.is_ordered ? column.labels.value_or(held::Names()) : held::Names()};
}

}  // namespace permsea::analyses

#include "arrays.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

namespace permsea::python {
namespace {

using Visit = io::CellTable::Visit;

constexpr std::size_t values_per_visit = std::size_t{1} << 16;

/// Along whichever axis has its values nearer to each other.
void scan_panel(const Array& panel, std::uint32_t left, const Visit& visit) {
  const bool by_rows = panel.columns > 1 && std::abs(panel.column_step) < std::abs(panel.row_step);
  const std::int64_t line_step = by_rows ? panel.row_step : panel.column_step;
  std::vector<double> values(by_rows ? panel.columns : panel.rows);
  std::vector<io::MatrixEntry> entries;
  for (std::uint32_t line = 0; line < (by_rows ? panel.rows : panel.columns); ++line) {
    panel.reader(panel.data, line * line_step, by_rows ? panel.column_step : panel.row_step,
                 values);
    entries.clear();
    for (std::uint32_t i = 0; i < values.size(); ++i) {
      if (values[i] != 0)
        entries.push_back({left + (by_rows ? i : line), by_rows ? line : i, values[i]});
    }
    visit(entries);
  }
}

void scan_sparse(const Sparse& matrix, std::size_t lines, std::size_t length, const Visit& visit) {
  const std::vector<double> starts = matrix.offsets.part(0, matrix.offsets.rows);
  require_sound_sparse(starts.size() == lines + 1 && starts.front() == 0 &&
                       std::ranges::is_sorted(starts) &&
                       starts.back() <= double(std::min(matrix.values.rows, matrix.indices.rows)));
  const auto stored = std::size_t(starts.back());
  std::vector<io::MatrixEntry> entries;
  std::uint32_t line = 0;
  for (std::size_t first = 0; first < stored; first += values_per_visit) {
    const std::size_t count = std::min(values_per_visit, stored - first);
    const std::vector<double> places = matrix.indices.part(first, count);
    const std::vector<double> values = matrix.values.part(first, count);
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

}  // namespace

void require_sound_sparse(bool sound) {
  if (sound) return;
  throw InputError("the indices of the sparse matrix do not fit its shape and values",
                   "Its check_format() says what is wrong.");
}

std::vector<double> Array::part(std::size_t first, std::size_t count) const {
  std::vector<double> numbers(count);
  reader(data, std::int64_t(first) * row_step, row_step, numbers);
  return numbers;
}

void HeldMatrix::scan(const Visit& visit) const {
  if (sparse)
    scan_sparse(*sparse, sparse->by_rows ? rows : columns, sparse->by_rows ? columns : rows, visit);
  std::uint32_t left = 0;
  for (const Array& panel : panels) {
    scan_panel(panel, left, visit);
    left += panel.columns;
  }
}

std::vector<std::string> HeldColumn::cells(io::RowRange rows) const {
  std::vector<std::string> texts;
  for (const double value : values.part(rows.first, rows.count)) {
    if (labels ? value < 0 : std::isnan(value)) {
      texts.emplace_back();
    } else if (labels) {
      texts.push_back(labels->at(std::size_t(value)));
    } else {
      texts.push_back(is_single_precision ? fmt::format("{}", float(value))
                                          : fmt::format("{}", value));
    }
  }
  return texts;
}

}  // namespace permsea::python

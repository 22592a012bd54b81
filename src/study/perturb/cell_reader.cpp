#include "study/perturb/cell_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <deque>

#include "core/arithmetic.hpp"
#include "core/parallel.hpp"
#include "core/problem.hpp"

namespace permsea::study {
namespace {

constexpr double parts_of_one = 2048;
constexpr double largest_log = 31;
constexpr double largest_count = 1e9;

/// Normalised counts that are not logarithms are treated as counts are.
Values values_of(const RowSource& cells) {
  const std::size_t count = cells.extent().rows;
  RowBlock block;
  for (std::size_t tenth = 0; tenth < 10; ++tenth) {
    const std::size_t first = count * tenth / 10;
    cells.read(first, std::min<std::size_t>(count - first, 20), block);
    const auto are_logs = [](const auto& values) {
      return std::ranges::any_of(values, [](double x) { return x != std::floor(x); }) &&
             std::ranges::max(values) <= largest_log;
    };
    if (!block.columns.empty() && !are_logs(block.singles) && !are_logs(block.doubles))
      return Values::counts;
  }
  return Values::log;
}

}  // namespace

CellReader::CellReader(Matrix features, const ScreenCells& screen, Assembly& assembly)
    : screen_(screen),
      threads_(assembly.threads),
      values_(assembly.options.values.value_or(values_of(*screen.cells))),
      gene_of_feature_(features.ids.size()) {
  if (values_ == Values::counts) assembly.usual_collapse = Merge::sum;
  genes_ = map_features(std::move(features), screen.passed_over, assembly, cells_);
  for (std::uint32_t gene = 0; gene < genes_.size(); ++gene)
    gene_of_feature_[cells_.features[gene]] = gene;
  if (assembly.options.values) return;
  assembly.notices.note("values", origin(),
                        values_ == Values::counts
                            ? "the values look like counts, so each cell is scaled to one depth"
                            : "the values look like log values, so they are used as they are");
}

void CellReader::refuse(double value) const {
  throw InputError(fmt::format("{}: a cell has the value {:g}, which is {}", origin(), value,
                               values_ == Values::counts ? "no count" : "no log(1 + count)"),
                   "Give the counts, and not scaled values. " + screen_.advice);
}

void CellReader::read(const std::function<bool(std::size_t)>& is_wanted,
                      const std::function<void(std::size_t, std::span<Reading>)>& visit) const {
  struct Workspace {
    explicit Workspace(const FeatureRules& rules) : cleaner(rules) {}
    CellCleaner cleaner;
    RowBlock block;
    std::vector<Reading> readings;
  };
  std::deque<Workspace> workspaces;
  while (workspaces.size() < threads_) workspaces.emplace_back(cells_.rules);
  const double largest = values_ == Values::counts ? largest_count : largest_log;
  const auto read_rows = [&](std::size_t first, std::size_t count, Workspace& own) {
    screen_.cells->read(first, count, own.block);
    const auto take = [&](auto features, auto values) {
      own.readings.clear();
      for (std::size_t i = 0; i < features.size(); ++i) {
        if (!(values[i] >= 0 && values[i] <= largest)) refuse(values[i]);
        if (values[i] > 0)
          own.readings.push_back({gene_of_feature_[features[i]], float(values[i])});
      }
    };
    for (std::size_t row = 0; row < count; ++row) {
      if (!is_wanted(first + row)) continue;
      const auto part = [&](const auto& all) {
        return std::span(all).subspan(own.block.offsets[row],
                                      own.block.offsets[row + 1] - own.block.offsets[row]);
      };
      own.block.doubles.empty()
          ? own.cleaner.clean(part(own.block.columns), part(own.block.singles), take)
          : own.cleaner.clean(part(own.block.columns), part(own.block.doubles), take);
      visit(first + row, own.readings);
    }
  };
  const RowSource::Extent extent = screen_.cells->extent();
  const std::size_t together = round_up<std::size_t>(256, extent.stride);
  parallel_for(ceil_div(extent.rows, together), threads_, [&](std::size_t index, unsigned thread) {
    const std::size_t first = index * together;
    const std::size_t count = std::min(together, extent.rows - first);
    std::vector<std::size_t> wanted;
    for (std::size_t cell = first; cell < first + count; ++cell) {
      if (is_wanted(cell)) wanted.push_back(cell);
    }
    if (wanted.size() * std::max<std::size_t>(extent.stride / 4, 16) > count)
      return read_rows(first, count, workspaces[thread]);
    for (const std::size_t cell : wanted) read_rows(cell, 1, workspaces[thread]);
  });
}

double depth_of(std::span<const Reading> cell) {
  std::uint64_t parts = 0;
  for (const Reading& reading : cell) parts += std::uint64_t(reading.value * parts_of_one);
  return double(parts) / parts_of_one;
}

void CellReader::to_log_scale(std::span<Reading> cell, double depth) const {
  const double scale = depth / larger(depth_of(cell), 1);
  const auto logarithm = [&](double value) {
    const double logged = values_ == Values::counts ? portable_log(1 + value * scale) : value;
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): never negative
    return float(std::uint32_t(parts_of_one * logged + 0.5));
  };
  // Nearly all of a cell's counts are among a few small numbers.
  std::array<float, 16> of_small = {};
  for (std::size_t count = 1; count < of_small.size(); ++count)
    of_small[count] = logarithm(double(count));
  for (Reading& reading : cell) {
    const auto count = std::uint32_t(reading.value);
    reading.value = count < of_small.size() && float(count) == reading.value
                        ? of_small[count]
                        : logarithm(reading.value);
  }
}

}  // namespace permsea::study

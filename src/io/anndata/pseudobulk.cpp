#include "io/anndata/pseudobulk.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <sstream>
#include <utility>
#include <vector>

#include "core/collect.hpp"
#include "core/limits.hpp"

namespace permsea::io {
namespace {

constexpr std::size_t usual_least_cells = 10;
constexpr std::size_t cells_per_read = std::size_t{1} << 14;
constexpr std::uint32_t no_sample = UINT32_MAX;
constexpr double largest_logarithm = 20;  // The log2 of a million.

std::string joined_by(const Names& names, const char* between) {
  return fmt::to_string(fmt::join(names, between));
}

// The columns whose labels, together, name a cell's sample.
std::vector<const CellColumn*> key_columns(const std::vector<CellColumn>& obs,
                                           const std::string& by, const std::string& split,
                                           const std::string& origin) {
  const Names names = collect(obs, &CellColumn::name);
  std::vector<const CellColumn*> keys;
  const auto add = [&](const char* option, const std::string& name) {
    const auto found = std::ranges::find(obs, name, &CellColumn::name);
    if (found == obs.end()) {
      throw InputError(fmt::format("{}: obs has no column \"{}\" for `{}`", origin, name, option),
                       names.empty() ? "Add a column to obs that names each cell's sample."
                                     : fmt::format("Choose from: {}.", joined_by(names, ", ")));
    }
    if (std::ranges::count(keys, &*found) == 0) keys.push_back(&*found);
  };
  if (std::ranges::count(names, by) > 0) {
    add("pseudobulk", by);
  } else {
    std::istringstream list(by);
    for (std::string name; std::getline(list, name, ',');) add("pseudobulk", name);
  }
  if (!split.empty()) add("split", split);
  return keys;
}

struct Grouping {
  std::vector<std::uint32_t> sample_of_cell;
  Names samples;
  Names sizes;  // "sample (cells)"
  Names too_small;
  std::size_t least_cells = 0;
  std::size_t summed = 0;
  std::size_t unlabelled = 0;
  std::size_t fewest = SIZE_MAX;
  std::size_t most = 0;
};

Grouping group_cells(const std::vector<const CellColumn*>& keys, std::size_t cells,
                     std::size_t least_cells, const std::string& origin) {
  struct Group {
    std::uint32_t arrival;
    std::size_t cells;
  };
  std::map<Names, Group> groups;
  Grouping grouping;
  grouping.least_cells = least_cells;
  Names key(keys.size());
  for (std::size_t first = 0; first < cells; first += cells_per_read) {
    const RowRange rows = {first, std::min(cells_per_read, cells - first)};
    std::vector<Names> labels(keys.size());
    for (std::size_t k = 0; k < keys.size(); ++k) labels[k] = keys[k]->cells(rows);
    for (std::size_t i = 0; i < rows.count; ++i) {
      for (std::size_t k = 0; k < keys.size(); ++k) key[k] = std::move(labels[k][i]);
      // pandas' astype(str) turns a missing label into "nan".
      if (std::ranges::any_of(key, [](const auto& label) {
            return label.empty() || label == "nan" || label == "NA";
          })) {
        ++grouping.unlabelled;
        grouping.sample_of_cell.push_back(no_sample);
        continue;
      }
      const auto arrival = static_cast<std::uint32_t>(groups.size());
      Group& group = groups.try_emplace(key, Group{arrival, 0}).first->second;
      ++group.cells;
      grouping.sample_of_cell.push_back(group.arrival);
    }
    limits::columns.check(groups.size(), origin);
  }

  std::vector<std::uint32_t> sample_of_arrival(groups.size(), no_sample);
  for (const auto& [labels, group] : groups) {
    const std::string name = joined_by(labels, "/");
    (group.cells < least_cells ? grouping.too_small : grouping.sizes)
        .push_back(fmt::format("{} ({})", name, with_commas(group.cells)));
    if (group.cells < least_cells) continue;
    sample_of_arrival[group.arrival] = grouping.samples.size();
    grouping.samples.push_back(name);
    grouping.summed += group.cells;
    grouping.fewest = std::min(grouping.fewest, group.cells);
    grouping.most = std::max(grouping.most, group.cells);
  }
  for (std::uint32_t& sample : grouping.sample_of_cell) {
    if (sample != no_sample) sample = sample_of_arrival[sample];
  }
  return grouping;
}

// Each sample's value, or nothing if the cells of one sample differ.
std::optional<Names> value_by_sample(const CellColumn& column, const Grouping& grouping) {
  Names values(grouping.samples.size());
  std::vector<bool> seen(values.size());
  const std::size_t cells = grouping.sample_of_cell.size();
  for (std::size_t first = 0; first < cells; first += cells_per_read) {
    const Names block = column.cells({first, std::min(cells_per_read, cells - first)});
    for (std::size_t i = 0; i < block.size(); ++i) {
      const std::uint32_t sample = grouping.sample_of_cell[first + i];
      if (sample == no_sample) continue;
      if (!seen[sample]) values[sample] = block[i];
      if (values[sample] != block[i]) return std::nullopt;
      seen[sample] = true;
    }
  }
  return values;
}

// What the summed values showed, to tell counts from what is made of them.
struct Evidence {
  std::size_t whole = 0;
  std::size_t fractional = 0;
  double largest = 0;
  std::vector<double> cell_totals;

  [[nodiscard]] bool has_equal_totals() const {
    double least = HUGE_VAL;
    double most = 0;
    for (const double total : cell_totals) {
      if (total > 0) least = std::min(least, total);
      most = std::max(most, total);
    }
    return most <= 1.001 * least;
  }
};

/// Then those that are summed are technical replicates, of which a sample has only a few.
bool are_bulk_samples(const CellTable& x) {
  double shown = 0;
  x.scan([&](std::span<const MatrixEntry> entries) { shown += double(entries.size()); });
  return shown >= least_shown_in_bulk(x.genes.ids.size()) * double(x.cells);
}

void announce(const Grouping& grouping, const std::string& labels, const Names& varying,
              const std::string& origin, Notices& notices) {
  constexpr std::size_t most_listed = 60;
  const auto listed = [&](const Names& names) {
    return names.size() <= most_listed ? joined_by(names, ", ") : examples(names);
  };
  notices.note(
      "pseudobulk", origin,
      fmt::format("{} summed by {} into {} of {} to {} cells: {}", counted(grouping.summed, "cell"),
                  labels, counted(grouping.samples.size(), "sample"), with_commas(grouping.fewest),
                  with_commas(grouping.most), listed(grouping.sizes)));
  if (grouping.unlabelled > 0) {
    notices.warn("unlabelled-cells", origin,
                 fmt::format("{} left out for a missing label in {}",
                             counted(grouping.unlabelled, "cell"), labels));
  }
  if (!grouping.too_small.empty()) {
    notices.warn("few-cells", origin,
                 fmt::format("{} left out for having fewer than {} cells: {}",
                             counted(grouping.too_small.size(), "sample"), grouping.least_cells,
                             listed(grouping.too_small)));
  }
  if (!varying.empty()) {
    notices.note("varying-columns", origin,
                 fmt::format("{} of obs left out for varying within a sample: {}. To keep one, "
                             "add it to `pseudobulk` after a comma",
                             counted(varying.size(), "column"), listed(varying)));
  }
}

}  // namespace

void sum_cells(const CellTable& x, const std::string& by, const Options& options, Matrix& matrix,
               Notices& notices) {
  const std::string& origin = matrix.origin;
  const auto not_counts = [&](const std::string& why) {
    return InputError(fmt::format("{}: `pseudobulk` sums counts, but {} {}", origin, x.name, why),
                      x.advice);
  };
  if (options.values == Values::log) throw not_counts("is declared to be logarithms by `values`");

  const std::vector<CellColumn> obs = x.obs();
  const std::size_t genes = x.genes.ids.size();
  const auto keys = key_columns(obs, by, options.split, origin);
  const std::string labels = joined_by(collect(keys, &CellColumn::name), " and ");
  const std::size_t least_cells = options.min_cells.value_or(usual_least_cells);
  Grouping grouping = group_cells(keys, x.cells, least_cells, origin);
  if (grouping.samples.empty() && !options.min_cells && are_bulk_samples(x))
    grouping = group_cells(keys, x.cells, 1, origin);
  const std::size_t samples = grouping.samples.size();
  if (samples == 0) {
    throw InputError(
        fmt::format("{}: no {} cells have the same {}", origin, least_cells, labels),
        "Give `pseudobulk` the column of obs that names each cell's sample, or lower `min_cells`.");
  }
  limits::values.check(samples * genes, origin);

  // By sample, so that the genes of one cell are added to one stretch of memory.
  std::vector<double> sums(samples * genes);
  Evidence evidence;
  evidence.cell_totals.resize(x.cells);
  x.scan([&](std::span<const MatrixEntry> entries) {
    for (const auto& [cell, gene, value] : entries) {
      const std::uint32_t sample = grouping.sample_of_cell[cell];
      if (sample == no_sample) continue;
      if (!(value > 0 && value < 0x1p53)) throw not_counts(fmt::format("holds {:g}", value));
      sums[sample * genes + gene] += value;
      evidence.cell_totals[cell] += value;
      evidence.largest = std::max(evidence.largest, value);
      ++(value == static_cast<std::int64_t>(value) ? evidence.whole : evidence.fractional);
    }
  });
  if (evidence.fractional > evidence.whole && options.values != Values::counts) {
    if (evidence.largest <= largest_logarithm) {
      throw not_counts(
          fmt::format("looks like logarithms: fractions of at most {:.3g}", evidence.largest));
    }
    if (evidence.has_equal_totals()) throw not_counts("is normalised: all cells have one total");
    notices.warn("fractional-counts", origin,
                 fmt::format("most values of {} are fractions, and are summed as estimated counts. "
                             "If they are normalised, choose the counts with `layer`",
                             x.name));
  }

  matrix.samples = grouping.samples;
  matrix.is_summed = true;
  matrix.values.resize(sums.size());
  for (std::size_t gene = 0; gene < genes; ++gene) {
    for (std::size_t sample = 0; sample < samples; ++sample) {
      matrix.values[gene * samples + sample] = sums[sample * genes + gene];
    }
  }
  Names varying;
  for (const CellColumn& column : obs) {
    if (auto values = value_by_sample(column, grouping)) {
      // Donors 1, 2 and 3 are names, not amounts.
      const auto holds = &column == keys.front() ? SheetColumn::Holds::classes : column.holds;
      matrix.annotations.columns.push_back(
          {column.name, std::move(*values), holds, {}, column.categories});
    } else {
      varying.push_back(column.name);
    }
  }
  announce(grouping, labels, varying, origin, notices);
}

}  // namespace permsea::io

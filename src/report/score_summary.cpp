#include "report/score_summary.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"

namespace permsea::report {
namespace {

constexpr std::size_t cells_on_a_umap = 10'000;
constexpr std::size_t cells_in_a_histogram = 2'000;
constexpr std::size_t most_sampled_values = 20'000'000;

/// One from each stretch of the file, at random, so that no period in its order shows.
std::vector<std::size_t> sample_of(std::size_t cells, std::size_t count) {
  RandomStream stream = open_stream(0, 0, 0);
  std::vector<std::size_t> sampled;
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t start = i * cells / count;
    sampled.push_back(start + next_below(&stream, (i + 1) * cells / count - start));
  }
  return sampled;
}

std::vector<float> sampled_umap(const io::ScoreFile& file, const std::vector<std::size_t>& cells) {
  constexpr std::size_t at_once = 1 << 16;
  std::vector<float> sample;
  std::vector<float> places;
  io::RowRange held;
  for (const std::size_t cell : cells) {
    if (cell >= held.first + held.count) {
      held = {cell, std::min(at_once, file.cells() - cell)};
      file.read_umap(held, places);
    }
    for (const std::size_t axis : {0, 1}) sample.push_back(places[2 * (cell - held.first) + axis]);
  }
  return sample;
}

}  // namespace

ScoreSummariser::ScoreSummariser(io::ScoreShape shape, io::CellGroups groups, bool has_umap)
    : shape_(shape) {
  const std::size_t count = groups.names.size();
  summary_.groups = std::move(groups);
  summary_.of_group.resize(count);
  summary_.group_sizes.resize(count);
  for (const std::int32_t code : summary_.groups.of_cell) {
    if (code >= 0) ++summary_.group_sizes[code];
  }
  summary_.sampled = sample_of(
      shape.cells, std::min({shape.cells, has_umap ? cells_on_a_umap : cells_in_a_histogram,
                             most_sampled_values / shape.sets}));
  for (std::size_t layer = 0; layer < shape.layers; ++layer) {
    sums_[layer].resize((count + 1) * shape.sets);
    if (layer < summary_.sample.size())
      summary_.sample[layer].reserve(summary_.sampled.size() * shape.sets);
  }
  undefined_z_.resize(sums_[1].size());
}

void ScoreSummariser::add_cell(std::size_t layer, std::size_t cell, const float* values) {
  const std::size_t sets = shape_.sets;
  const int code = summary_.of_group.empty() ? -1 : summary_.groups.of_cell[cell];
  const std::size_t start = (code < 0 ? summary_.of_group.size() : code) * sets;
  double* const sums = &sums_[layer][start];
  // Masks and not conditions, which the compiler would not vectorise.
  if (layer == 0) {
    for (std::size_t set = 0; set < sets; ++set) sums[set] += values[set];
  } else if (layer == 1) {
    u32* const undefined = &undefined_z_[start];
    for (std::size_t set = 0; set < sets; ++set) {
      const u32 is_nan = (bits_of_float(values[set]) & INT32_MAX) > bits_of_float(INFINITY);
      sums[set] += float_of_bits(bits_of_float(values[set]) & (is_nan - 1));
      undefined[set] += is_nan;
    }
  } else {
    for (std::size_t set = 0; set < sets; ++set)
      sums[set] += int(bits_of_float(values[set]) <= bits_of_float(0.05F));
  }
  if (layer >= summary_.sample.size()) return;
  std::vector<float>& sample = summary_.sample[layer];
  const std::size_t next = sample.size() / sets;
  if (next < summary_.sampled.size() && summary_.sampled[next] == cell)
    sample.insert(sample.end(), values, values + sets);
}

void ScoreSummariser::add(std::span<const float> results) {
  const std::size_t cells = results.size() / shape_.layers / shape_.sets;
  for (std::size_t layer = 0; layer < shape_.layers; ++layer) {
    for (std::size_t i = 0; i < cells; ++i)
      add_cell(layer, done_ + i, &results[(layer * cells + i) * shape_.sets]);
  }
  done_ += cells;
}

ScoreSummary ScoreSummariser::finish(const io::ScoreFile& file) && {
  const std::size_t groups = summary_.of_group.size();
  for (std::size_t layer = 0; layer < shape_.layers; ++layer) {
    for (std::size_t set = 0; set < shape_.sets; ++set) {
      double sum = 0;
      std::size_t count = shape_.cells;
      for (std::size_t group = 0; group <= groups; ++group) {
        const std::size_t at = group * shape_.sets + set;
        const std::size_t undefined = layer == 1 ? undefined_z_[at] : 0;
        sum += sums_[layer][at];
        count -= undefined;
        if (group == groups) break;
        summary_.of_group[group][layer].push_back(sums_[layer][at] /
                                                  double(summary_.group_sizes[group] - undefined));
      }
      summary_.of_all[layer].push_back(sum / double(count));
    }
  }
  if (file.has_umap()) summary_.umap = sampled_umap(file, summary_.sampled);
  return std::move(summary_);
}

ScoreSummary summarise_scores(const io::ScoreFile& file) {
  ScoreSummariser summariser({file.cells(), file.sets().size(), file.layers()}, file.groups(),
                             file.has_umap());
  file.scan([&](std::span<const float> results) { summariser.add(results); });
  return std::move(summariser).finish(file);
}

}  // namespace permsea::report

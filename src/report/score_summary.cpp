#include "report/score_summary.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>

#include "core/arithmetic.hpp"
#include "core/collect.hpp"
#include "core/nearest_quantile.hpp"

namespace permsea::report {
namespace {

constexpr std::size_t cells_on_an_embedding = 10'000;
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

std::vector<float> sampled_places(const io::Embedding& embedding,
                                  const std::vector<std::size_t>& cells) {
  constexpr std::size_t at_once = 1 << 16;
  std::vector<float> sample;
  std::vector<float> places;
  io::RowRange held;
  for (const std::size_t cell : cells) {
    if (cell >= held.first + held.count) {
      held = {cell, std::min(at_once, cells.back() + 1 - cell)};
      places = embedding.places(held);
    }
    for (const std::size_t axis : {0, 1}) sample.push_back(places[2 * (cell - held.first) + axis]);
  }
  return sample;
}

struct Moments {
  double count = 0;
  double sum = 0;
  double squares = 0;

  void add(double value) {
    if (!std::isfinite(value)) return;
    count += 1;
    sum += value;
    squares += value * value;
  }
  [[nodiscard]] double deviation() const {
    return count == 0 ? 0 : std::sqrt(std::max(squares - sum * sum / count, 0.0) / count);
  }
};

std::vector<ScoreSummary::BestSets> best_sets(const ScoreSummary& summary) {
  std::vector<ScoreSummary::BestSets> all;
  for (const ScoreSummary::Means& means : summary.of_group) {
    const auto height = [&](std::size_t set) {
      return summary.layer() == 1 ? means[1][set] : means[0][set] - summary.of_all[0][set];
    };
    auto& own = all.emplace_back();
    for (std::size_t set = 0; set < summary.sets(); ++set) {
      if (!(height(set) > 0)) continue;
      own.insert(std::ranges::upper_bound(own, height(set), std::ranges::greater(), height), set);
      if (own.size() > 2) own.pop_back();
    }
  }
  return all;
}

std::vector<double> spreads(const ScoreSummary& summary) {
  const std::size_t sets = summary.sets();
  const std::size_t layer = summary.layer();
  std::vector<Moments> moments(sets);
  const auto add = [&](const auto* values) {
    for (std::size_t set = 0; set < sets; ++set) moments[set].add(values[set]);
  };
  if (summary.of_group.size() > 1) {
    for (const ScoreSummary::Means& means : summary.of_group) add(means[layer].data());
  } else {
    for (std::size_t i = 0; i < summary.sampled.size(); ++i) add(&summary.sample[layer][i * sets]);
  }
  return collect(moments, &Moments::deviation);
}

}  // namespace

ScoreSummariser::ScoreSummariser(io::ScoreShape shape, io::CellGroups groups, bool has_embedding)
    : shape_(shape) {
  const std::size_t count = groups.names.size();
  summary_.groups = std::move(groups);
  summary_.of_group.resize(count);
  summary_.group_sizes.resize(count);
  for (const std::int32_t code : summary_.groups.of_cell) {
    if (code >= 0) ++summary_.group_sizes[code];
  }
  summary_.sampled =
      sample_of(shape.cells,
                std::min({shape.cells, has_embedding ? cells_on_an_embedding : cells_in_a_histogram,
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
  if (const auto embedding = file.embedding()) {
    summary_.embedding = embedding->name;
    summary_.places = sampled_places(*embedding, summary_.sampled);
  }
  summary_.best = best_sets(summary_);
  summary_.spreads = spreads(summary_);
  return std::move(summary_);
}

std::vector<std::size_t> telling_order(const ScoreSummary& summary) {
  std::vector<bool> is_best(summary.sets());
  for (const auto& own : summary.best) {
    if (!own.empty()) is_best[own.front()] = true;
  }
  std::vector<std::size_t> order(summary.sets());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::ranges::greater(), [&](std::size_t set) {
    return std::pair(bool(is_best[set]), summary.spreads[set]);
  });
  return order;
}

std::vector<float> sampled_values(const ScoreSummary& summary, std::size_t layer, std::size_t set) {
  std::vector<float> values(summary.sampled.size());
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = summary.sample[layer][i * summary.sets() + set];
  return values;
}

float quantile(std::vector<float> values, double share) {
  std::erase_if(values, [](float value) { return !std::isfinite(value); });
  return values.empty() ? 0 : nearest_quantile(values, share);
}

nlohmann::json group_labels(const ScoreSummary& summary) {
  constexpr std::size_t most_labels = 40;
  auto labels = nlohmann::json::array();
  const io::CellGroups& groups = summary.groups;
  if (groups.names.empty() || groups.names.size() > most_labels) return labels;
  std::vector<std::array<std::vector<float>, 2>> places(groups.names.size());
  for (std::size_t i = 0; i < summary.places.size(); ++i) {
    const std::int32_t group = groups.of_cell[summary.sampled[i / 2]];
    if (group >= 0 && std::isfinite(summary.places[i]))
      places[group][i % 2].push_back(summary.places[i]);
  }
  for (std::size_t group = 0; group < places.size(); ++group) {
    const auto& [xs, ys] = places[group];
    if (!xs.empty() && !ys.empty())
      labels.push_back(
          {{"name", groups.names[group]}, {"x", quantile(xs, 0.5)}, {"y", quantile(ys, 0.5)}});
  }
  return labels;
}

ScoreSummary summarise_scores(const io::ScoreFile& file) {
  ScoreSummariser summariser({file.cells(), file.sets().size(), file.layers()}, file.groups(),
                             file.embedding().has_value());
  file.scan([&](std::span<const float> results) { summariser.add(results); });
  return std::move(summariser).finish(file);
}

}  // namespace permsea::report

#include "report/heat_maps.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <set>

#include "core/parallel.hpp"
#include "core/verdict.hpp"
#include "report/rounded.hpp"

namespace permsea::report {
namespace {

constexpr std::size_t most_samples = 200;
constexpr std::size_t most_sets = 40;
constexpr std::size_t most_contrasts = 40;

// The indices of the `count` largest merits that are above zero, largest first.
std::vector<std::size_t> best_of(const std::vector<double>& merits, std::size_t count) {
  std::vector<std::size_t> order;
  for (std::size_t i = 0; i < merits.size(); ++i) {
    if (merits[i] > 0) order.push_back(i);
  }
  std::ranges::stable_sort(order, {}, [&](std::size_t i) { return -merits[i]; });
  order.resize(std::min(order.size(), count));
  return order;
}

std::string letters(const float* values, const std::vector<std::size_t>& all,
                    const std::vector<std::size_t>& shown) {
  double count = 0;
  double mean = 0;
  double squares = 0;
  for (const auto sample : all) {
    if (std::isnan(values[sample])) continue;
    ++count;
    mean += values[sample];
  }
  mean /= count;
  for (const auto sample : all) {
    if (!std::isnan(values[sample])) squares += (values[sample] - mean) * (values[sample] - mean);
  }
  const double fifths = squares > 0 ? 5 / std::sqrt(squares / (count - 1)) : 0;
  std::string row;
  for (const auto sample : shown) {
    const double z = (values[sample] - mean) * fifths;
    row += std::isnan(z) ? ' ' : static_cast<char>('m' + std::lround(std::clamp(z, -12.0, 12.0)));
  }
  return row;
}

}  // namespace

ExpressionMap expression_map(const io::ResultsFile& file, std::span<const double> labels,
                             std::span<const std::uint32_t> wanted, std::size_t cells) {
  const io::H5Reader& h5 = file.h5();
  const auto names = h5.text("/samples", io::RowRange{0, labels.size()});
  std::vector<std::size_t> all;
  for (std::size_t sample = 0; sample < labels.size(); ++sample) {
    if (!std::isnan(labels[sample])) all.push_back(sample);
  }
  std::ranges::stable_sort(all, {}, [&](std::size_t sample) { return -labels[sample]; });

  ExpressionMap map;
  std::vector<std::size_t> shown(std::min(all.size(), most_samples));
  for (std::size_t i = 0; i < shown.size(); ++i) {
    shown[i] = all[i * all.size() / shown.size()];
    map.samples.push_back(names[shown[i]]);
    map.labels.push_back(labels[shown[i]]);
  }
  std::set<std::uint32_t> chosen;
  for (const auto gene : wanted) {
    if ((chosen.size() + 1) * shown.size() > cells) break;
    chosen.insert(gene);
  }

  constexpr std::size_t block_rows = 64;
  const auto stored = h5.numbers<std::uint32_t>("/expression/gene");
  for (std::size_t first = 0; first < stored.size(); first += block_rows) {
    const io::RowRange block = {first, std::min(block_rows, stored.size() - first)};
    std::vector<float> values;
    for (std::size_t row = 0; row < block.count; ++row) {
      if (!chosen.contains(stored[first + row])) continue;
      if (values.empty()) values = h5.numbers<float>("/expression/values", block);
      h5.require(values.size() == block.count * labels.size(), "/expression/values");
      map.genes.push_back(stored[first + row]);
      map.rows.push_back(letters(&values[row * labels.size()], all, shown));
    }
  }
  return map;
}

NesMapBuilder::NesMapBuilder(const io::ResultsFile& file)
    : file_(file), set_merits_(file.sets().names.size()) {}

// A contrast gives its n-th theme's representative 1/n, and other sets next to nothing.
NesMapBuilder::Vote NesMapBuilder::vote_of(std::span<const io::StoredRow> rows) {
  Vote vote = {std::vector<std::uint32_t>(rows.size()), std::vector<double>(rows.size())};
  double groups = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const bool leads = rows[i].theme == static_cast<std::int32_t>(rows[i].set);
    vote.sets[i] = rows[i].set;
    vote.merits[i] = leads ? 1 / ++groups : 1e-6 / static_cast<double>(i + 1);
    if (is_significant(rows[i])) ++vote.significant;
  }
  return vote;
}

void NesMapBuilder::add(const io::StoredContrast& contrast, const Vote& vote) {
  for (std::size_t i = 0; i < vote.sets.size(); ++i) set_merits_[vote.sets[i]] += vote.merits[i];
  contrasts_.push_back(&contrast);
  contrast_merits_.push_back(vote.significant + 1);
}

nlohmann::json NesMapBuilder::build(unsigned threads) const {
  const auto sets = best_of(set_merits_, most_sets);
  auto contrasts = best_of(contrast_merits_, most_contrasts);
  std::ranges::sort(contrasts);
  const std::size_t columns = contrasts.size();
  std::vector<double> nes(sets.size() * columns, NAN);
  std::vector<Verdict> verdicts(nes.size(), Verdict::not_significant);
  parallel_for(columns, threads, [&](std::size_t column, unsigned) {
    for (const io::StoredRow& row : file_.tested_rows(*contrasts_[contrasts[column]])) {
      const std::size_t place = std::ranges::find(sets, row.set) - sets.begin();
      if (place == sets.size()) continue;
      nes[place * columns + column] = rounded(row.nes);
      verdicts[place * columns + column] = verdict_of(row);
    }
  });
  return {{"sets", sets}, {"contrasts", contrasts}, {"nes", nes}, {"verdicts", verdicts}};
}

}  // namespace permsea::report

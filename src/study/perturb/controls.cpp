#include "study/perturb/controls.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include "core/arithmetic.hpp"
#include "core/nearest_quantile.hpp"
#include "core/portable_math.hpp"
#include "core/problem.hpp"
#include "core/tally.hpp"

namespace permsea::study {
namespace {

constexpr std::size_t most_in_pool = 8192;
constexpr double least_share_seen = 0.02;
constexpr double least_cells_seen = 5;
constexpr u32 left_out = UINT32_MAX;
constexpr double most_drawn = 1024;
constexpr u32 draws_for_width = 200;
constexpr double least_excess = 0.5;
constexpr double most_excess = 64;

/// The variance of `z` around 0, with no value counting as more than two standard deviations.
double width_of(std::span<const float> z) {
  constexpr double of_normal = 0.9205;
  double variance = 1;
  for (int step = 0; step < 6; ++step) {
    double sum = 0;
    for (const double value : z) sum += smaller(value * value, 4 * variance);
    variance = sum / double(z.size()) / of_normal;
  }
  return variance;
}

/// The nearest of 1, 2, 3, 4, 6, 8, 11, 16, 23, ..., which rise by the root of 2.
u32 rounded_cells(double cells) {
  const int step =
      exponent_of(std::clamp(cells * cells, 1.0, most_drawn * most_drawn) * std::numbers::sqrt2);
  return u32(std::lround(sqrt(two_to(step))));
}

}  // namespace

u64 mixed(u64 checksum, u64 value) {
  const u128 product = u128{checksum ^ value ^ 0x9e3779b97f4a7c15} * 0xd6e8feb86659fd93;
  return u64(product) ^ u64(product >> 64);
}

void Controls::offer(std::span<const Reading> cell, std::int32_t batch) {
  u64 key = batch;
  for (const Reading& reading : cell)
    key += mixed(mixed(0, reading.gene), std::bit_cast<u32>(reading.value));
  const std::lock_guard lock(mutex_);
  offered_.emplace(key, std::pair(batch, std::vector(cell.begin(), cell.end())));
  if (offered_.size() > most_in_pool) offered_.erase(std::prev(offered_.end()));
}

void Controls::choose_genes() {
  std::vector<double> seen(reader_.genes().size());
  std::vector<double> depths;
  for (const auto& [key, cell] : offered_) {
    for (const Reading& reading : cell.second) ++seen[reading.gene];
    depths.push_back(depth_of(cell.second));
  }
  depth_ = nearest_quantile(depths, 0.5);
  place_of_gene_.assign(seen.size(), left_out);
  for (u32 gene = 0; gene < seen.size(); ++gene) {
    if (seen[gene] < larger(least_share_seen * double(depths.size()), least_cells_seen)) continue;
    place_of_gene_[gene] = genes_.size();
    genes_.push_back(gene);
  }
}

std::span<Reading> Controls::measure(std::span<Reading> cell) const {
  reader_.to_log_scale(cell, depth_);
  std::size_t kept = 0;
  for (const Reading reading : cell) {
    cell[kept] = {place_of_gene_[reading.gene], reading.value};
    kept += cell[kept].gene == left_out ? 0 : 1;
  }
  return cell.first(kept);
}

void Controls::add(std::span<const Reading> cell, std::int32_t batch) {
  const std::lock_guard lock(mutex_);
  Batch& own = batches_[batch];
  own.sums.resize(genes_.size());
  own.squares.resize(genes_.size());
  ++own.cells;
  for (const auto& [gene, value] : cell) {
    own.sums[gene] += u64(value);
    own.squares[gene] += u64(value) * u64(value);
  }
}

void Controls::finish(const std::vector<u32>& place_of_gene) {
  const auto squares = [](const Batch& batch, std::size_t gene) {
    return double(batch.squares[gene]) -
           double(batch.sums[gene]) * double(batch.sums[gene]) / batch.cells;
  };
  double df = 0;
  sds_.resize(genes_.size());
  for (const auto& [code, batch] : batches_) {
    df += batch.cells - 1;
    for (std::size_t gene = 0; gene < genes_.size(); ++gene) sds_[gene] += squares(batch, gene);
  }
  for (double& sd : sds_) sd = sqrt(larger(sd / df, 1));
  for (auto& [code, batch] : batches_) {
    double sum = 0;
    for (std::size_t gene = 0; gene < genes_.size(); ++gene)
      sum += squares(batch, gene) / (sds_[gene] * sds_[gene]);
    batch.variance = larger(sum / (batch.cells - 1) / double(genes_.size()), 1e-6);
  }
  ControlCells pool;
  for (const u32 gene : genes_) {
    const double beyond = double(2 * pool.genes.size() + 1) / double(genes_.size());
    pool.normal_scores.push_back(beyond <= 1
                                     ? normal_deviate(beyond)
                                     : -pool.normal_scores[genes_.size() - 1 - pool.genes.size()]);
    pool.genes.push_back(place_of_gene[gene]);
  }
  fill_pool(pool);
  pool_ = std::make_shared<const ControlCells>(std::move(pool));
}

void Controls::fill_pool(ControlCells& pool) {
  const std::size_t genes = genes_.size();
  for (auto& [key, cell] : offered_) cell.second.resize(measure(cell.second).size());
  std::vector<double> residuals(genes);
  const auto each_cell = [&](const auto& visit) {
    for (const auto& [key, cell] : offered_) {
      const Batch& batch = batches_.at(cell.first);
      const double scale = sqrt(batch.cells / (batch.cells - 1) / batch.variance);
      for (std::size_t gene = 0; gene < genes; ++gene)
        residuals[gene] = double(std::int64_t(batch.sums[gene])) * (-scale / batch.cells);
      for (const auto& [gene, value] : cell.second) residuals[gene] += value * scale;
      visit();
    }
  };
  std::vector<double> lowest(genes);
  std::vector<double> steps(genes, 1);
  each_cell([&] {
    for (std::size_t gene = 0; gene < genes; ++gene) {
      lowest[gene] = smaller(lowest[gene], residuals[gene]);
      steps[gene] = larger(steps[gene], residuals[gene]);
    }
  });
  for (std::size_t gene = 0; gene < genes; ++gene) steps[gene] = (steps[gene] - lowest[gene]) / 255;
  pool.words = round_up(genes, PANEL) / 4;
  pool.values.resize(offered_.size() * pool.words);
  pool.means.resize(genes);
  each_cell([&] {
    u32* const words = &pool.values[std::size_t{pool.cells++} * pool.words];
    for (std::size_t gene = 0; gene < genes; ++gene) {
      // NOLINTNEXTLINE(bugprone-incorrect-roundings): never negative
      const auto byte = u32((residuals[gene] - lowest[gene]) / steps[gene] + 0.5);
      words[gene / 4] |= byte << gene % 4 * 8;
      pool.means[gene] += byte;
    }
  });
  for (std::size_t gene = 0; gene < genes; ++gene) {
    pool.means[gene] /= pool.cells;
    pool.steps.push_back(steps[gene] / sds_[gene]);
  }
  for (const u32 word : pool.values) pool.checksum = mixed(pool.checksum, word);
  offered_.clear();
}

double Controls::widest_noise(u32 drawn) {
  const std::lock_guard lock(mutex_);
  const auto [known, is_new] = widest_.try_emplace(drawn, 0);
  std::vector<float> z(genes_.size());
  for (u32 draw = 0; draw < draws_for_width && is_new; ++draw) {
    std::vector<u32> sums(z.size());
    RandomStream stream = open_stream(0, FOR_CELLS, draw);
    for (u32 i = 0; i < drawn; ++i) {
      const auto* const cell = reinterpret_cast<const std::uint8_t*>(
          &pool_->values[u64{next_below(&stream, pool_->cells)} * pool_->words]);
      for (std::size_t gene = 0; gene < sums.size(); ++gene) sums[gene] += cell[gene];
    }
    for (std::size_t gene = 0; gene < z.size(); ++gene)
      z[gene] = float((sums[gene] - drawn * pool_->means[gene]) * pool_->steps[gene] / sqrt(drawn));
    known->second = larger(known->second, width_of(z));
  }
  return known->second;
}

std::pair<std::vector<float>, Resampling> Controls::compare(const CellSums& level,
                                                            bool are_controls) {
  std::vector<double> differences(level.sums.begin(), level.sums.end());
  double variance = 0;
  double third_moment = 0;
  for (const auto& [code, cells] : level.cells) {
    const Batch& batch = batches_.at(code);
    const double share = cells / batch.cells;
    for (std::size_t gene = 0; gene < differences.size(); ++gene)
      differences[gene] -= share * double(batch.sums[gene]);
    variance += cells * batch.variance * (are_controls ? 1 - share : 1 + share);
    third_moment += cells * batch.variance * sqrt(batch.variance) * (1 - share) *
                    (are_controls ? 1 - 2 * share : 1 + share);
  }
  std::vector<float> z(differences.size());
  for (std::size_t gene = 0; gene < z.size(); ++gene)
    z[gene] = float(differences[gene] / (sds_[gene] * sqrt(larger(variance, 1e-9))));
  // So many cells give a sum of the same skewness.
  const u32 drawn = rounded_cells(third_moment > 0 ? variance * variance * variance /
                                                         (third_moment * third_moment)
                                                   : most_drawn);
  const double excess = smaller(width_of(z) - widest_noise(drawn), most_excess);
  return {std::move(z),
          Resampling{pool_, drawn, excess < least_excess ? 0 : two_to(exponent_of(excess))}};
}

}  // namespace permsea::study

#include "nulls/gene_sets/tails/region_draw.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "core/require.hpp"

namespace permsea::nulls {
namespace {

constexpr double negligible_chance = 1e-10;
/// Beyond these log odds a gene is as good as always drawn, or never.
constexpr double certain_log_odds = 50;

u64 bit_of(u32 position) { return u64{1} << position % 64; }

}  // namespace

RegionDraw::RegionDraw(std::span<const Quota> quotas, std::span<const Piece> pieces)
    : forced_(ceil_div(quotas.back().end, 64)) {
  steps_.reserve(pieces.size());
  auto next = pieces.begin();
  for (const Quota& quota : quotas) {
    const auto first = next;
    while (next != pieces.end() && next->begin < quota.end) ++next;
    if (first != next) {
      add_steps(quota, {first, next});
    } else if (quota.hits > 0) {
      for (u32 gene = quota.begin; gene < quota.end; ++gene) forced_[gene / 64] |= bit_of(gene);
    }
  }
}

RegionDraw::Chances RegionDraw::binomial(u32 trials, double odds) {
  const u32 mode = std::min(u32((trials + 1) * (odds / (1 + odds))), trials);
  Chances chances = {mode, {1}};
  std::vector<double>& values = chances.values;
  for (u32& count = chances.first; count > 0; --count) {
    const double chance = values.back() * count / (odds * (trials - count + 1));
    if (chance < negligible_chance) break;
    values.push_back(chance);
  }
  std::reverse(values.begin(), values.end());
  for (u32 count = mode; count < trials; ++count) {
    const double chance = values.back() * odds * (trials - count) / (count + 1);
    if (chance < negligible_chance) break;
    values.push_back(chance);
  }
  const double total = std::accumulate(values.begin(), values.end(), 0.0);
  for (double& value : values) value /= total;
  return chances;
}

RegionDraw::Chances RegionDraw::sum_of(const Chances& a, const Chances& b, u32 most) {
  Chances sum = {a.first + b.first, std::vector<double>(a.values.size() + b.values.size() - 1)};
  std::vector<double>& values = sum.values;
  for (std::size_t i = 0; i < a.values.size(); ++i) {
    for (std::size_t j = 0; j < b.values.size(); ++j) values[i + j] += a.values[i] * b.values[j];
  }
  while (values.size() > 1 && (sum.end() > most + 1 || values.back() < negligible_chance))
    values.pop_back();
  const auto kept = std::find_if(values.begin(), values.end() - 1,
                                 [](double chance) { return chance >= negligible_chance; });
  sum.first += kept - values.begin();
  values.erase(values.begin(), kept);
  return sum;
}

void RegionDraw::add_steps(const Quota& quota, std::span<const Piece> pieces) {
  const std::size_t first = steps_.size();
  steps_.resize(first + pieces.size());
  for (std::size_t i = pieces.size(); i-- > 0;) {
    Step& step = steps_[first + i];
    step.piece = pieces[i];
    step.piece.log_odds = std::clamp(step.piece.log_odds, -certain_log_odds, certain_log_odds);
    const u32 genes = step.piece.end - step.piece.begin;
    const double odds = portable_exp(step.piece.log_odds);
    step.own = binomial(genes, odds);
    if (i + 1 < pieces.size()) step.later = steps_[first + i + 1].together;
    step.together = sum_of(step.own, step.later, quota.hits);
    log_normaliser_ += genes * portable_log(1 + odds);
  }
  steps_[first].quota_hits = quota.hits;
  // The odds make the quota's count the expected one, so it has a fair chance.
  const double chance_of_quota = steps_[first].together.of(quota.hits);
  PERMSEA_REQUIRE(chance_of_quota > 0);
  log_normaliser_ += portable_log(chance_of_quota);
}

/// Floyd's algorithm.
void RegionDraw::mark_uniformly(RandomStream& stream, const Piece& piece, u32 count) {
  for (u32 last = piece.end - count; last < piece.end; ++last) {
    u32 gene = piece.begin + next_below(&stream, last - piece.begin + 1);
    if ((marked_[gene / 64] & bit_of(gene)) != 0) gene = last;
    marked_[gene / 64] |= bit_of(gene);
  }
}

double RegionDraw::draw(RandomStream& stream, std::vector<u32>& hits) {
  marked_ = forced_;
  double log_chance = -log_normaliser_;
  u32 wanted = 0;
  for (const Step& step : steps_) {
    wanted += step.quota_hits;
    if (wanted == 0) continue;
    // The counts that leave the later pieces a number that they can hold.
    u32 count = std::max(step.own.first, wanted - std::min(wanted, step.later.end() - 1));
    const u32 most = std::min(step.own.end() - 1, wanted - step.later.first);
    double left = count < most ? next_fraction(&stream) * step.together.of(wanted) : 0;
    for (; count < most; ++count) {
      left -= step.own.of(count) * step.later.of(wanted - count);
      if (left < 0) break;
    }
    mark_uniformly(stream, step.piece, count);
    log_chance += count * step.piece.log_odds;
    wanted -= count;
  }
  hits.clear();
  for (u32 word = 0; word < marked_.size(); ++word) {
    for (u64 bits = marked_[word]; bits != 0; bits &= bits - 1)
      hits.push_back(word * 64 + std::countr_zero(bits));
  }
  return log_chance;
}

}  // namespace permsea::nulls

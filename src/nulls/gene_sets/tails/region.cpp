#include "nulls/gene_sets/tails/region.hpp"

#include <algorithm>

namespace permsea::nulls {

Interval Region::hits_before(i32 position) const {
  Interval hits;
  for (const Quota& quota : quotas) {
    const i32 genes_before = std::clamp<i32>(position, quota.begin, quota.end) - quota.begin;
    const i32 genes_after = quota.end - quota.begin - genes_before;
    hits.least += std::max(i32(quota.hits) - genes_after, 0);
    hits.most += std::min(i32(quota.hits), genes_before);
  }
  return hits;
}

std::size_t Region::quota_at(u32 position) const {
  return std::partition_point(quotas.begin(), quotas.end(),
                              [&](const Quota& quota) { return quota.end <= position; }) -
         quotas.begin();
}

void Region::fix_hits_before(u32 position, u32 hits) {
  const std::size_t index = quota_at(position);
  for (std::size_t i = 0; i < index; ++i) hits -= quotas[i].hits;
  const Quota whole = quotas[index];
  quotas[index] = {position, whole.end, whole.hits - hits};
  quotas.insert(quotas.begin() + index, {whole.begin, position, hits});
}

bool Region::narrow() {
  for (int pass = 0; pass < 2; ++pass) {
    // The gene just before the cut is a hit.
    while (!cuts.empty() && quotas[quota_at(cuts.least - 1)].hits == 0)
      cuts.least = quotas[quota_at(cuts.least - 1)].end + 1;
    while (!cuts.empty() && quotas[quota_at(cuts.most - 1)].hits == 0)
      cuts.most = quotas[quota_at(cuts.most - 1)].begin;
    if (cuts.empty()) return false;

    const Interval at_first = hits_before(cuts.least);
    const Interval at_last = hits_before(cuts.most);
    misses = {std::max(misses.least, cuts.least - at_first.most),
              std::min(misses.most, cuts.most - std::max(at_last.least, 1))};
    cuts = {std::max(cuts.least, misses.least + std::max(at_first.least, 1)),
            std::min(cuts.most, misses.most + at_last.most)};
    if (cuts.empty() || misses.empty()) return false;
  }
  const Interval allowed = hits_before(cuts.least);
  if (hits_needed() == allowed.most && allowed.least < allowed.most)
    fix_hits_before(cuts.least, allowed.most);
  return hits_needed() <= allowed.most;
}

}  // namespace permsea::nulls

#include "nulls/common/themes.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "nulls/common/likeness.hpp"

namespace permsea::nulls {
namespace {

constexpr double always_joined = 0.2;
constexpr std::size_t readable_themes = 36;
/// Time and memory grow with the square of this.
constexpr std::size_t most_clustered = 1000;

std::size_t place_of_greatest(const std::vector<double>& values) {
  return std::ranges::max_element(values) - values.begin();
}

/// Clusters by average linkage. A cluster has the number of its first item.
class Clusters {
 public:
  /// `likeness` is symmetric, with 0 on its diagonal.
  explicit Clusters(std::vector<std::vector<double>> likeness)
      : likeness_(std::move(likeness)), sizes_(likeness_.size(), 1), cluster_of_(likeness_.size()) {
    std::iota(cluster_of_.begin(), cluster_of_.end(), 0);
    for (const auto& row : likeness_) nearest_.push_back(place_of_greatest(row));
    for (std::size_t left = likeness_.size(); left > 1; --left) {
      std::size_t one = 0;
      for (std::size_t i = 1; i < nearest_.size(); ++i) {
        if (closeness(i) > closeness(one)) one = i;
      }
      if (closeness(one) == 0 || (left <= readable_themes && closeness(one) < always_joined)) break;
      join(std::min(one, nearest_[one]), std::max(one, nearest_[one]));
    }
  }

  [[nodiscard]] std::size_t of(std::size_t item) const { return cluster_of_[item]; }

  /// An outsider's likeness to each cluster, from that to each item.
  [[nodiscard]] std::vector<double> means_of(const std::vector<double>& likeness) const {
    std::vector<double> means(likeness.size());
    for (std::size_t i = 0; i < likeness.size(); ++i) means[of(i)] += likeness[i] / sizes_[of(i)];
    return means;
  }

 private:
  [[nodiscard]] double closeness(std::size_t i) const { return likeness_[i][nearest_[i]]; }

  void join(std::size_t kept, std::size_t gone) {
    const double size = sizes_[kept] + sizes_[gone];
    for (std::size_t i = 0; i < likeness_.size(); ++i) {
      const double sum = sizes_[kept] * likeness_[kept][i] + sizes_[gone] * likeness_[gone][i];
      likeness_[kept][i] = likeness_[i][kept] = i == kept ? 0 : sum / size;
      likeness_[gone][i] = likeness_[i][gone] = 0;
    }
    sizes_[kept] = size;
    std::ranges::replace(cluster_of_, gone, kept);
    // A mean is no greater than both its parts, so every other cluster's nearest stays.
    for (std::size_t i = 0; i < likeness_.size(); ++i) {
      if (cluster_of_[i] == i && (i == kept || nearest_[i] == kept || nearest_[i] == gone))
        nearest_[i] = place_of_greatest(likeness_[i]);
    }
  }

  std::vector<std::vector<double>> likeness_;  ///< 0 for a cluster that was joined to another.
  std::vector<double> sizes_;
  std::vector<std::size_t> cluster_of_;
  std::vector<std::size_t> nearest_;
};

}  // namespace

void find_themes(std::span<SetResult> rows) {
  std::vector<const SetResult*> groups;
  for (const SetResult& row : rows) {
    if (row.group == std::int32_t(row.set)) groups.push_back(&row);
  }
  const std::size_t clustered = std::min(groups.size(), most_clustered);
  LeadingEdges edges;
  for (std::size_t i = 0; i < clustered; ++i) edges.add(*groups[i]);
  std::vector<std::vector<double>> likeness;
  for (std::size_t i = 0; i < clustered; ++i)
    likeness.emplace_back(edges.likeness_to(*groups[i]))[i] = 0;
  const Clusters clusters(std::move(likeness));

  const auto leader_of = [&](std::size_t group) {
    if (group < clustered) return clusters.of(group);
    const std::vector<double> means = clusters.means_of(edges.likeness_to(*groups[group]));
    const std::size_t closest = place_of_greatest(means);
    return means[closest] > 0 ? closest : group;
  };
  std::unordered_map<std::int32_t, std::int32_t> theme_of_group = {{-1, -1}};
  for (std::size_t i = 0; i < groups.size(); ++i)
    theme_of_group[groups[i]->group] = groups[leader_of(i)]->group;
  for (SetResult& row : rows) row.theme = theme_of_group.at(row.group);
}

}  // namespace permsea::nulls

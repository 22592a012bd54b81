#include "nulls/gene_sets/tails/cover.hpp"

#include <algorithm>
#include <utility>

namespace permsea::nulls {
namespace {

/// Narrower regions have tighter bounds, but more of them count the same set.
constexpr double peak_tolerance = 3;
constexpr double heavy_gene_tolerance = 1.5;
/// Sampling succeeds only if the total bound is within about e^11 of the truth, so a region this
/// far below the total cannot matter.
constexpr double negligible_bound_log = 17;

}  // namespace

Cover::Cover(const WeightProfile& list, TailQuery query) : list_(list), query_(query) {
  const u32 genes = list.genes();
  add_region({{{0, genes, query.size}}, {1, i32(genes)}, {0, most_misses(genes, query)}}, {});
}

void Cover::push(Node node) {
  open_.push_back(std::move(node));
  std::push_heap(open_.begin(), open_.end());
}

Cover::Node Cover::pop() {
  std::pop_heap(open_.begin(), open_.end());
  Node node = std::move(open_.back());
  open_.pop_back();
  return node;
}

/// Returns the log of its bound.
double Cover::add_region(Region region, const RegionBound& near) {
  if (!region.narrow()) return LOG_OF_NOTHING;
  ++bounded_;
  std::optional<RegionBound> bound = bound_region(list_, query_, region, near.theta, near.mu);
  if (!bound) return LOG_OF_NOTHING;
  const double log_sets = bound->log_sets;
  push({{std::move(region), std::move(*bound)}, {}});
  return log_sets;
}

void Cover::continue_series(Node node) {
  Series& series = node.series;
  const Interval counts = node.region.hits_before(series.position);
  if (series.hits < counts.least || series.hits > counts.most) return;
  Region member = node.region;
  member.fix_hits_before(series.position, series.hits);
  const double log_sets = add_region(std::move(member), node.bound);
  series.hits += series.step;
  // Narrowing can empty a member although the next is not empty, so that only lowers the rest.
  node.bound.log_sets = log_sets == LOG_OF_NOTHING ? node.bound.log_sets - 3 : log_sets;
  push(std::move(node));
}

/// Returns false if the region is tight enough as it is.
bool Cover::divide(const Node& node, double strictness) {
  const Slack& slack = node.bound.slack;
  const double of_peak = (slack.of_cuts + slack.of_misses) / peak_tolerance;
  const double of_heavy_genes = slack.of_heavy_genes / heavy_gene_tolerance;
  if (larger(of_peak, of_heavy_genes) * strictness <= 1) return false;
  if (of_heavy_genes > of_peak) {
    const Interval counts = node.region.hits_before(slack.heavy_end);
    const i32 fewer = std::clamp(i32(slack.hits_to_there), counts.least, counts.most - 1);
    Node rest = node;
    rest.bound.pieces = {};
    for (const Series series :
         {Series{slack.heavy_end, fewer, -1}, {slack.heavy_end, fewer + 1, 1}}) {
      rest.series = series;
      continue_series(rest);
    }
    return true;
  }
  const auto widest = slack.of_cuts > slack.of_misses ? &Region::cuts : &Region::misses;
  Region lower = node.region;
  Region upper = node.region;
  const Interval whole = node.region.*widest;
  (lower.*widest).most = whole.least + (whole.most - whole.least) / 2;
  (upper.*widest).least = (lower.*widest).most + 1;
  add_region(std::move(lower), node.bound);
  add_region(std::move(upper), node.bound);
  return true;
}

void Cover::tighten(std::size_t budget, double strictness) {
  for (Node& node : std::exchange(tight_, {})) push(std::move(node));
  LogMean tight_bounds;
  while (!open_.empty() && bounded_ < budget &&
         open_.front().bound.log_sets + portable_log(double(open_.size()) / 8) >
             tight_bounds.log_sum()) {
    Node node = pop();
    if (node.series.step != 0) {
      continue_series(std::move(node));
    } else if (!divide(node, strictness)) {
      tight_bounds.add(node.bound.log_sets);
      tight_.push_back(std::move(node));
    }
  }
  // A series cannot be sampled, so all of its members that could matter are made now.
  std::vector<Node> undivided;
  const double floor = log_total() - negligible_bound_log;
  while (!open_.empty() && open_.front().bound.log_sets > floor) {
    Node node = pop();
    if (node.series.step != 0) {
      continue_series(std::move(node));
    } else {
      undivided.push_back(std::move(node));
    }
  }
  for (Node& node : undivided) push(std::move(node));
}

double Cover::log_total() const {
  LogMean total;
  for (const auto* nodes : {&tight_, &open_}) {
    for (const Node& node : *nodes) {
      if (node.series.step == 0) total.add(node.bound.log_sets);
    }
  }
  return total.log_sum();
}

std::vector<const BoundedRegion*> Cover::regions() const {
  const double floor = log_total() - negligible_bound_log;
  std::vector<const BoundedRegion*> kept;
  for (const auto* nodes : {&tight_, &open_}) {
    for (const Node& node : *nodes) {
      if (node.series.step == 0 && node.bound.log_sets > floor) kept.push_back(&node);
    }
  }
  return kept;
}

}  // namespace permsea::nulls

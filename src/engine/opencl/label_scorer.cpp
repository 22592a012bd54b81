// Launches the kernels of the phenotype null: labels, keys, and then either ranking and sorted
// sets (a GPU) or one sweep per permutation (a CPU device, or sets too large to sort in a group).

#include <fmt/format.h>

#include <algorithm>

#include "engine/opencl/scorer.hpp"
#include "engine/opencl/set_layout.hpp"

namespace permsea::engine {
namespace {

constexpr const char* metrics_source =
#include "embedded/metrics.cl.inc"
    ;
constexpr const char* ranking_source =
#include "embedded/ranking.cl.inc"
    ;
constexpr const char* set_scores_source =
#include "embedded/set_scores.cl.inc"
    ;
constexpr const char* set_sweep_source =
#include "embedded/sweep.h.inc"

#include "embedded/set_sweep.cl.inc"
    ;

constexpr u32 keyed_together = 8;  ///< Permutations in one item of compute_keys.
constexpr u32 warp = 32;
constexpr u32 radix = 2048;  ///< Of the sort in sweep_permutations.
constexpr u32 padding = 64;  ///< Genes after the last, with which score_sets fills its items.

/// The first two stages, which both ways of scoring share.
class KeyedScorer : public DeviceScorer {
 protected:
  KeyedScorer(Session& session, const Shape& shape, const Problem& problem,
              const Experiment& experiment)
      : session_(session),
        experiment_(experiment),
        sizes_(session.upload("set sizes", problem.sizes)),
        key_bytes_(problem.genes * u64{4} + experiment_.samples() * u64{16}),
        solo_(shape.solo != 0),
        program_(session.build(metrics_source, {{"SOLO", shape.solo},
                                                {"METRIC", u32(experiment_.metric)},
                                                {"MISSING", experiment_.has_missing}})),
        values_(session.upload("expression values", experiment_.values)),
        totals_(session.upload("gene totals", experiment_.totals)),
        labels_(session.upload("labels", experiment_.labels)),
        first_arrangement_(session.upload("first labeling", experiment_.first_arrangement)),
        block_offsets_(session.upload("block offsets", experiment_.block_offsets)),
        block_counts_(session.upload("block counts", experiment_.block_counts)) {}

  /// Returns keys[permutation][gene], for `range` and a few permutations of padding.
  Buffer launch_keys(const Problem& problem, Range range) {
    const Experiment& e = experiment_;
    const u64 count = round_up(range.size(), keyed_together);
    const Buffer arrangements = session_.reserve("arrangements", count * e.samples() * 4);
    const Buffer holders = session_.reserve("label holders", count * e.samples() * 4);
    const Buffer labelings = session_.reserve("labelings", count * e.samples() * 8);
    Buffer keys = session_.reserve("sort keys", count * problem.genes * 4);
    const u64 drawers = solo_ ? 1 : warp;
    session_.launch(program_, "draw_labels", line_of(ceil_div(count, drawers), drawers),
                    {problem.seed, range.begin, u32(count), u32(problem.exhaustive), labels_,
                     first_arrangement_, block_offsets_, block_counts_, e.blocks(), arrangements,
                     holders, labelings});
    constexpr u32 group = 128;
    session_.launch(program_, "compute_keys",
                    {{count / keyed_together, ceil_div(problem.genes, 2 * group)}, {1, group}},
                    {problem.genes, e.samples(), values_, totals_, e.complete.second, e.complete.y,
                     e.key_scale, labels_, holders, labelings, keys});
    return keys;
  }

  Session& session_;
  const Experiment& experiment_;
  Buffer sizes_;
  u64 key_bytes_;

 private:
  bool solo_;
  Program program_;
  Buffer values_, totals_, labels_, first_arrangement_, block_offsets_, block_counts_;
};

class SweptScorer final : public KeyedScorer {
 public:
  SweptScorer(Session& session, const Shape& shape, const Problem& problem,
              const Experiment& experiment)
      : KeyedScorer(session, shape, problem, experiment),
        sweep_(session.build(set_sweep_source,
                             {{"SOLO", shape.solo},
                              {"RADIX", fmt::format("{}U", radix)},
                              {"SWEPT_TOGETHER", fmt::format("{}U", swept_together)}})),
        members_(session.upload("set members", experiment_.members)),
        scratch_words_(round_up(u64{problem.rows()} * 5 + u64{problem.genes} * 3 + 2 * radix, 8)),
        items_(std::clamp<u64>(session.device().largest_buffer / 4 / (scratch_words_ * 8), 1,
                               session.device().compute_units * (shape.solo != 0 ? 1 : 32))) {
    const RowsByGene by_gene(problem, experiment.members);
    gene_offsets_ = session.upload("gene offsets", by_gene.offsets);
    gene_rows_ = session.upload("sets of each gene", by_gene.rows);
  }

  [[nodiscard]] u64 bytes_per_permutation() const override { return key_bytes_; }

  void launch(const Problem& problem, Range range, const Buffer& scores) override {
    const Buffer keys = launch_keys(problem, range);
    const u64 items = std::min(items_, range.size());
    const Buffer scratch = session_.reserve("workspaces", items * scratch_words_ * 8);
    session_.launch(sweep_, "sweep_permutations", line_of(items, 1),
                    {u32(range.size()), problem.genes, keys, experiment_.exponent,
                     experiment_.full_weight, problem.rows(), sizes_, members_, gene_offsets_,
                     gene_rows_, u32(problem.alternative), scratch, scratch_words_, scores});
  }

 private:
  Program sweep_;
  Buffer members_, gene_offsets_, gene_rows_;
  u64 scratch_words_;
  u64 items_;
};

/// The largest group of score_sets that can pass all its keys through local memory at once.
u32 exchanging_group(const Session& session, const Shape& shape) {
  u32 group = shape.set_group;
  while (u64{group} * shape.keys * 4 > session.device().local_memory) group /= 2;
  return group;
}

class SortedScorer final : public KeyedScorer {
 public:
  SortedScorer(Session& session, const Shape& shape, const Problem& problem,
               const Experiment& experiment)
      : KeyedScorer(session, shape, problem, experiment),
        pack_(problem.genes + padding <= UINT16_MAX ? shape.pack : 1),
        spacing_(pack_ == 1 || (problem.genes + padding) * 4 <= UINT16_MAX ? 4 : 1),
        rank_group_(shape.rank_group) {
    build_ranking(shape, problem);
    u32 covered = 0;
    if (shape.shuffles != 0) {
      add_sorter(shape, problem, shape.set_group, true, 0);
      covered = warp * shape.keys;
    }
    add_sorter(shape, problem, exchanging_group(session, shape), false, covered);
    bytes_ = key_bytes_ + problem.genes * u64{8 + 4 / pack_ + (split_ ? 12 : 0)};
  }

  [[nodiscard]] u64 bytes_per_permutation() const override { return bytes_; }

  void launch(const Problem& problem, Range range, const Buffer& scores) override {
    const Buffer keys = launch_keys(problem, range);
    const u64 count = range.size();
    const u64 entries = count * (problem.genes + padding);
    const Buffer ranks = session_.reserve("ranks", entries * 4);
    const Buffer pairs = session_.reserve("split lists", split_ ? entries * 8 : 0);
    const Buffer slots = session_.reserve("places in split lists", split_ ? entries * 4 : 0);
    const Buffer positions = session_.reserve("positions", entries * 4 / pack_);
    const Buffer weights = session_.reserve("weights", entries * 4);
    session_.launch(ranking_, "rank_by_buckets", line_of(count, rank_group_),
                    {problem.genes, keys, experiment_.exponent, experiment_.full_weight, ranks,
                     pairs, slots, positions, weights});
    for (const Sorter& sorter : sorters_) {
      session_.launch(
          sorter.program, "score_sets", line_of(count, sorter.group),
          {u32(range.size()), problem.genes, positions, weights, sorter.passes, sorter.members,
           sorter.places, sorter.widest, sizes_, u32(problem.alternative), 1, -1, scores});
    }
  }

 private:
  /// One build of score_sets, with the sets that it takes.
  struct Sorter {
    Program program;
    u32 group;
    u32 passes;
    Buffer members, places, widest;
  };

  void build_ranking(const Shape& shape, const Problem& problem) {
    constexpr i32 other_local_bytes = 11'400;
    const u32 capacity = std::clamp((i32(shape.local_memory) - other_local_bytes) / 4, 16, 32768);
    split_ = problem.genes > capacity;
    // Rounded up, so that similar lists share one build.
    const u32 held = std::min(round_up(problem.genes, 64), capacity);
    ranking_ = session_.build(
        ranking_source, {{"SOLO", 0},
                         {"GROUP", rank_group_},
                         {"PACK", pack_},
                         {"SPACING", spacing_},
                         {"PADDING", padding},
                         {"SPLIT", split_},
                         {"CAPACITY", held},
                         {"ROOM_BYTES", 8 * std::max({ceil_div(held, 2), rank_group_, 256U})}});
  }

  void add_sorter(const Shape& shape, const Problem& problem, u32 group, bool shuffles, u32 above) {
    const u32 team = shuffles ? warp : group;
    SetLayout layout = lay_out_sets(problem, experiment_.members, shape.keys, pack_, team, above);
    if (layout.widest.empty()) return;
    for (u32& members : layout.members) members *= spacing_ == 4 ? 4 / pack_ : 1;
    const std::string name = shuffles ? "small sets' " : "large sets' ";
    const u64 weights = round_up(problem.genes + padding, 64);
    const bool weights_fit =
        (weights + (shuffles ? 16 : shape.keys * group)) * 4 <= shape.local_memory;

    const Program program = session_.build(
        set_scores_source, {{"SOLO", 0},
                            {"GROUP", group},
                            {"TEAM", team},
                            {"SHUFFLES", shuffles},
                            {"KEYS", shape.keys},
                            {"SPACING", spacing_},
                            {"PADDING", padding},
                            {"PACK", pack_},
                            {"LOCAL_WEIGHTS", weights_fit ? weights : 0},
                            {"PAIR_INSTRUCTIONS", session_.device().nvidia_generation >= 9},
                            {"SORT_KEYS", sorting_network(shape.keys)},
                            {"MERGE_KEYS", merging_network(shape.keys)}});
    sorters_.push_back({program, group, u32(layout.widest.size()),
                        session_.upload(name + "members", layout.members),
                        session_.upload(name + "places", layout.places),
                        session_.upload(name + "widths", layout.widest)});
  }

  u32 pack_;
  u32 spacing_;  ///< Positions are byte offsets into the weights, where those fit.
  u32 rank_group_;
  bool split_ = false;
  u64 bytes_;
  Program ranking_;
  std::vector<Sorter> sorters_;
};

}  // namespace

std::unique_ptr<DeviceScorer> make_label_scorer(Session& session, const Shape& shape,
                                                const Problem& problem,
                                                const Experiment& experiment) {
  const u32 largest = *std::max_element(problem.sizes.begin(), problem.sizes.end());
  Shape fitted = shape;
  const auto too_large = [&] { return largest > exchanging_group(session, fitted) * fitted.keys; };
  while (too_large() && fitted.keys < 32) fitted.keys *= 2;
  if (shape.solo != 0 || too_large())
    return std::make_unique<SweptScorer>(session, shape, problem, experiment);
  return std::make_unique<SortedScorer>(session, fitted, problem, experiment);
}

}  // namespace permsea::engine

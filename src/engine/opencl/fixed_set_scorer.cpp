// Ranks the genes and scores fixed sets: by kernels/ranking.cl and set_scores.cl on a GPU, or by
// set_sweep.cl on a CPU device and for sets too large to sort in a group.

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/require.hpp"
#include "engine/opencl/ranking_layout.hpp"
#include "engine/opencl/scorer.hpp"
#include "engine/opencl/set_layout.hpp"

namespace permsea::engine {
namespace {

constexpr const char* ranking_source =
#include "embedded/buckets.h.inc"

#include "embedded/ranking.cl.inc"
    ;
constexpr const char* set_scores_source =
#include "embedded/team_sort.h.inc"

#include "embedded/set_scores.cl.inc"
    ;
constexpr const char* set_sweep_source =
#include "embedded/sweep.h.inc"

#include "embedded/set_sweep.cl.inc"
    ;

// Positions are 16 or 32 bits wide, as the build says, so the host knows them only as halves.
using RankByBuckets = Kernel<void(u32 genes, Buffer<u32> keys, double exponent, double full_weight,
                                  Buffer<u32> ranks, Buffer<u16> tied, Buffer<u64> pairs,
                                  Buffer<u32> slots, Buffer<u16> positions, Buffer<u32> weights)>;
using ScoreSets =
    Kernel<void(u32 count, u32 genes, Buffer<u16> positions, Buffer<u32> weights, u32 passes,
                Buffer<u32> members, Buffer<Place> places, Buffer<u32> widest, Buffer<u32> sizes,
                u32 alternative, u32 opaque_one, u32 opaque_minus_one, Buffer<i32> scores)>;
using SweepPermutations =
    Kernel<void(u32 count, u32 genes, Buffer<u32> keys, double exponent, double full_weight,
                Buffer<u32> fixed_weights, u32 rows, Buffer<u32> sizes, Buffer<u32> members,
                Buffer<u32> gene_offsets, Buffer<u16> gene_rows, u32 alternative,
                Buffer<u64> scratch, u64 scratch_words, Buffer<i32> scores)>;

constexpr u32 padding = 64;  ///< Genes after the last, with which score_sets fills its items.

/// What both ways of scoring hold.
class FixedSetScorer : public DeviceScorer {
 protected:
  FixedSetScorer(Session& session, const Problem& problem, const FixedSets& sets,
                 std::unique_ptr<DeviceKeys> keys)
      : session_(session),
        sets_(sets),
        keys_(std::move(keys)),
        sizes_(session.upload("set sizes", problem.sizes)) {
    std::vector<u32> weights = sets.weights;
    if (sets.has_fixed_weights()) weights.resize(problem.genes + padding);
    fixed_weights_ = session.upload("fixed weights", weights);
  }

  Session& session_;
  const FixedSets& sets_;
  std::unique_ptr<DeviceKeys> keys_;
  Buffer<u32> sizes_, fixed_weights_;
};

class SweptScorer final : public FixedSetScorer {
 public:
  SweptScorer(Session& session, const Shape& shape, const Problem& problem, const FixedSets& sets,
              std::unique_ptr<DeviceKeys> keys)
      : FixedSetScorer(session, problem, sets, std::move(keys)),
        sweep_{session.build(set_sweep_source,
                             {{"SOLO", shape.solo},
                              {"FIXED_WEIGHTS", sets.has_fixed_weights()},
                              {"RADIX", fmt::format("{}U", radix)},
                              {"SWEPT_TOGETHER", fmt::format("{}U", swept_together)}}),
               "sweep_permutations"},
        members_(session.upload("set members", sets.members)),
        scratch_words_(scratch_words_for(problem)) {
    const u64 affordable = session.device().largest_buffer / 4 / (scratch_words_ * sizeof(u64));
    items_ =
        std::clamp<u64>(affordable, 1, session.device().compute_units * (shape.solo != 0 ? 1 : 32));
    const RowsByGene by_gene(problem, sets.members);
    gene_offsets_ = session.upload("gene offsets", by_gene.offsets);
    gene_rows_ = session.upload("sets of each gene", by_gene.rows);
  }

  [[nodiscard]] u64 bytes_per_permutation() const override {
    return keys_->bytes_per_permutation();
  }

  void launch(const Problem& problem, Range range, const Buffer<i32>& scores) override {
    const Buffer<u32> keys = keys_->launch(problem, range);
    const u64 items = std::min(items_, range.size());
    const auto scratch = session_.reserve<u64>("workspaces", items * scratch_words_);
    session_.launch(sweep_, line_of(items, 1), range.size(), problem.genes, keys, sets_.exponent,
                    sets_.full_weight, fixed_weights_, problem.rows(), sizes_, members_,
                    gene_offsets_, gene_rows_, u32(problem.alternative), scratch, scratch_words_,
                    scores);
  }

 private:
  static constexpr u32 radix = 2048;  ///< Of the sort, whose three digits make up a key.

  /// As sweep_permutations divides an item's scratch, in whole cache lines.
  static u64 scratch_words_for(const Problem& problem) {
    constexpr u64 walk_bytes = 4 * sizeof(double);
    const u64 bytes = problem.rows() * (walk_bytes + sizeof(double)) +
                      problem.genes * (2 * sizeof(u64) + 2 * sizeof(u32)) + sizeof(u32) * 3 * radix;
    return round_up(bytes, 64) / sizeof(u64);
  }

  SweepPermutations sweep_;
  Buffer<u32> members_, gene_offsets_;
  Buffer<u16> gene_rows_;
  u64 scratch_words_;
  u64 items_;
};

/// The largest group of score_sets that can pass all its keys through local memory at once.
u32 exchanging_group(const Session& session, const Shape& shape) {
  u32 group = shape.set_group;
  while (sizeof(u32) * group * shape.keys > session.device().local_memory) group /= 2;
  return group;
}

class SortedScorer final : public FixedSetScorer {
 public:
  SortedScorer(Session& session, const Shape& shape, const Problem& problem, const FixedSets& sets,
               std::unique_ptr<DeviceKeys> keys)
      : FixedSetScorer(session, problem, sets, std::move(keys)),
        padded_genes_(problem.genes + padding),
        pack_(padded_genes_ <= UINT16_MAX ? shape.pack : 1),
        position_scale_(pack_ == 1 || padded_genes_ * sizeof(u32) <= UINT16_MAX ? sizeof(u32) : 1) {
    build_ranking(shape, problem);
    u32 covered = 0;
    if (shape.shuffles != 0) {
      add_sorter(shape, problem, {.group = shape.set_group, .shuffles = true, .above = 0});
      covered = warp * shape.keys;
    }
    add_sorter(shape, problem,
               {.group = exchanging_group(session, shape), .shuffles = false, .above = covered});
  }

  [[nodiscard]] u64 bytes_per_permutation() const override {
    const u64 of_a_gene = sizeof(u32) + sizeof(u16) + sizeof(u32) / pack_ +
                          (sets_.has_fixed_weights() ? 0 : sizeof(u32)) +
                          (split_ ? sizeof(u64) + sizeof(u32) : 0);
    return keys_->bytes_per_permutation() + padded_genes_ * of_a_gene;
  }

  void launch(const Problem& problem, Range range, const Buffer<i32>& scores) override {
    const Buffer<u32> keys = keys_->launch(problem, range);
    const u64 count = range.size();
    const u64 entries = count * padded_genes_;
    const auto ranks = session_.reserve<u32>("ranks", entries);
    const auto tied = session_.reserve<u16>("tied genes", entries);
    const auto pairs = session_.reserve<u64>("split lists", split_ ? entries : 0);
    const auto slots = session_.reserve<u32>("places in split lists", split_ ? entries : 0);
    const auto positions = session_.reserve<u16>("positions", entries * 2 / pack_);
    const auto weights =
        sets_.has_fixed_weights() ? fixed_weights_ : session_.reserve<u32>("weights", entries);
    session_.launch(ranking_, line_of(count, rank_group_), problem.genes, keys, sets_.exponent,
                    sets_.full_weight, ranks, tied, pairs, slots, positions, weights);
    for (const Sorter& sorter : sorters_) {
      session_.launch(sorter.kernel, line_of(count, sorter.group), count, problem.genes, positions,
                      weights, sorter.widest.size, sorter.members, sorter.places, sorter.widest,
                      sizes_, u32(problem.alternative), /*opaque_one=*/1, /*opaque_minus_one=*/~0U,
                      scores);
    }
  }

 private:
  /// One build of score_sets, with the sets that it takes.
  struct Sorter {
    ScoreSets kernel;
    u32 group;
    Buffer<u32> members;
    Buffer<Place> places;
    Buffer<u32> widest;
  };

  struct Teams {
    u32 group;
    bool shuffles;  ///< A team is a warp, and not the whole group.
    u32 above;      ///< Sets of up to this size are another sorter's.
  };

  void build_ranking(const Shape& shape, const Problem& problem) {
    const RankingLayout layout = lay_out_ranking(shape, problem.genes, sets_.has_fixed_weights());
    rank_group_ = layout.group;
    split_ = layout.split;
    ranking_ = {session_.build(ranking_source, {{"SOLO", 0},
                                                {"GROUP", rank_group_},
                                                {"PACK", pack_},
                                                {"POSITION_SCALE", position_scale_},
                                                {"PADDING", padding},
                                                {"FIXED_WEIGHTS", sets_.has_fixed_weights()},
                                                {"SPANS", RankingLayout::spans},
                                                {"BUCKETS", layout.buckets},
                                                {"SPLIT", split_},
                                                {"CAPACITY", layout.capacity},
                                                {"SCRATCH_BYTES", layout.scratch_bytes}}),
                "rank_by_buckets"};
  }

  void add_sorter(const Shape& shape, const Problem& problem, Teams teams) {
    const u32 team = teams.shuffles ? warp : teams.group;
    SetLayout layout = lay_out_sets(problem, sets_.members, shape.keys, pack_, team, teams.above);
    if (layout.widest.empty()) return;
    // Members become byte offsets into the positions, where positions are such offsets themselves.
    for (u32& members : layout.members) members *= position_scale_ == 1 ? 1 : sizeof(u32) / pack_;

    const u32 weights = round_up(padded_genes_, 64);
    const u32 exchange_slots = teams.shuffles ? 0 : shape.keys * teams.group;
    const bool weights_fit =
        (weights + exchange_slots) * sizeof(u32) + spare_local_bytes <= shape.local_memory;
    const Program program = session_.build(
        set_scores_source, {{"SOLO", 0},
                            {"GROUP", teams.group},
                            {"TEAM", team},
                            {"SHUFFLES", teams.shuffles},
                            {"KEYS", shape.keys},
                            {"POSITION_SCALE", position_scale_},
                            {"PADDING", padding},
                            {"PACK", pack_},
                            {"FIXED_WEIGHTS", sets_.has_fixed_weights()},
                            {"LOCAL_WEIGHTS", weights_fit ? weights : 0},
                            {"PAIR_INSTRUCTIONS", session_.device().nvidia_generation >= 9},
                            {"SORT_KEYS", sorting_network(shape.keys)},
                            {"MERGE_KEYS", merging_network(shape.keys)}});
    const std::string name = teams.shuffles ? "small sets' " : "large sets' ";
    sorters_.push_back({{program, "score_sets"},
                        teams.group,
                        session_.upload(name + "members", layout.members),
                        session_.upload(name + "places", layout.places),
                        session_.upload(name + "widths", layout.widest)});
  }

  u32 padded_genes_;
  u32 pack_;
  u32 position_scale_;  ///< 4 if positions fit as byte offsets into the weights, otherwise 1.
  u32 rank_group_ = 0;
  bool split_ = false;
  RankByBuckets ranking_;
  std::vector<Sorter> sorters_;
};

}  // namespace

std::unique_ptr<DeviceScorer> make_fixed_set_scorer(Session& session, const Shape& shape,
                                                    const Problem& problem, const FixedSets& sets,
                                                    std::unique_ptr<DeviceKeys> keys) {
  PERMSEA_REQUIRE(!sets.has_fixed_weights() || sets.weights.size() == problem.genes);
  const u32 largest = *std::max_element(problem.sizes.begin(), problem.sizes.end());
  Shape fitted = shape;
  const auto too_large = [&] { return largest > exchanging_group(session, fitted) * fitted.keys; };
  while (too_large() && fitted.keys < 32) fitted.keys *= 2;
  if (shape.solo != 0 || too_large())
    return std::make_unique<SweptScorer>(session, shape, problem, sets, std::move(keys));
  return std::make_unique<SortedScorer>(session, fitted, problem, sets, std::move(keys));
}

}  // namespace permsea::engine

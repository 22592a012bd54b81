// Ranks the genes and scores fixed sets: by a Ranking, kernels/set_scores.cl and large_sets.cl on a
// GPU, or by set_sweep.cl on a CPU device.

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <optional>
#include <utility>

#include "core/require.hpp"
#include "engine/opencl/ranking.hpp"
#include "engine/opencl/scorer.hpp"
#include "engine/opencl/set_layout.hpp"

namespace permsea::engine {
namespace {

constexpr const char* large_sets_source =
#include "embedded/positions.h.inc"

#include "embedded/large_sets.cl.inc"
    ;
constexpr const char* set_scores_source =
#include "embedded/positions.h.inc"
#include "embedded/team_sort.h.inc"

#include "embedded/set_scores.cl.inc"
    ;
constexpr const char* set_sweep_source =
#include "embedded/sweep.h.inc"

#include "embedded/set_sweep.cl.inc"
    ;

using ScoreLargeSets = Kernel<void(u32 count, u32 genes, Buffer<u16> positions, Buffer<u32> weights,
                                   u32 sets, Buffer<u32> members, Buffer<u32> offsets,
                                   Buffer<u32> rows, u32 alternative, Buffer<i32> scores)>;
using ScoreSets =
    Kernel<void(u32 count, u32 genes, Buffer<u16> positions, Buffer<u32> weights, u32 passes,
                Buffer<u32> members, Buffer<Place> places, Buffer<u32> widest, Buffer<u32> sizes,
                u32 alternative, u32 opaque_one, u32 opaque_minus_one, Buffer<i32> scores)>;
using SweepPermutations =
    Kernel<void(u32 count, u32 genes, Buffer<u32> keys, double exponent, double full_weight,
                Buffer<u32> fixed_weights, u32 rows, Buffer<u32> sizes, Buffer<u32> members,
                Buffer<u32> gene_offsets, Buffer<u16> gene_rows, u32 alternative,
                Buffer<u64> scratch, u64 scratch_words, Buffer<i32> scores)>;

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
    if (sets.has_fixed_weights()) weights.resize(PositionFormat::room_for(problem.genes));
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
                              {"MIRRORED", sets.has_mirrored(problem.genes)},
                              {"RADIX", fmt::format("{}U", radix)},
                              {"SWEPT_TOGETHER", fmt::format("{}U", swept_together)}}),
               "sweep_permutations"},
        members_(session.upload("set members", sets.members)),
        scratch_words_(scratch_words_for(problem)) {
    const u64 affordable = session.device().largest_buffer / 4 / (scratch_words_ * sizeof(u64));
    items_ = std::clamp<u64>(affordable, 1, session.device().compute_units);
    const RowsByGene by_gene(problem, sets.members,
                             sets.has_mirrored(problem.genes) ? 2 * problem.genes : problem.genes);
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
                      problem.genes * (2 * sizeof(u64) + 3 * sizeof(u32)) + sizeof(u32) * 3 * radix;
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
        format_(shape, problem.genes, sets.has_mirrored(problem.genes)),
        ranking_(session, shape, format_, problem.genes, sets) {
    const u32 team = shape.shuffles != 0 ? warp : exchanging_group(session, shape);
    std::vector<u32> members = sets.members;
    for (u32& member : members) member += member < problem.genes ? 0 : PositionFormat::padding;
    add_small_sets(shape, problem, members, team);
    add_large_sets(shape, problem, members, team * shape.keys);
  }

  [[nodiscard]] u64 bytes_per_permutation() const override {
    return keys_->bytes_per_permutation() + ranking_.bytes_per_permutation();
  }

  void launch(const Problem& problem, Range range, const Buffer<i32>& scores) override {
    const u64 count = range.size();
    const auto [positions, own_weights] = ranking_.launch(keys_->launch(problem, range), count);
    const Buffer<u32>& weights = sets_.has_fixed_weights() ? fixed_weights_ : own_weights;
    if (small_) {
      session_.launch(small_->kernel, line_of(count, small_->group), count, problem.genes,
                      positions, weights, small_->widest.size, small_->members, small_->places,
                      small_->widest, sizes_, u32(problem.alternative), /*opaque_one=*/1,
                      /*opaque_minus_one=*/~0U, scores);
    }
    if (large_) {
      session_.launch(large_->kernel, line_of(count * large_->rows.size, large_->group), count,
                      problem.genes, positions, weights, large_->rows.size, large_->members,
                      large_->offsets, large_->rows, u32(problem.alternative), scores);
    }
  }

 private:
  struct SmallSets {
    ScoreSets kernel;
    u32 group;
    Buffer<u32> members;
    Buffer<Place> places;
    Buffer<u32> widest;
  };

  struct LargeSets {
    ScoreLargeSets kernel;
    u32 group;
    Buffer<u32> members, offsets, rows;
  };

  /// Takes the sets that a team can sort.
  void add_small_sets(const Shape& shape, const Problem& problem, std::span<const u32> all,
                      u32 team) {
    SetLayout layout = lay_out_sets(problem, all, shape.keys, format_.pack, team);
    if (layout.widest.empty()) return;
    // Members become byte offsets into the positions, where positions are such offsets themselves.
    for (u32& members : layout.members)
      members *= format_.scale == 1 ? 1 : sizeof(u32) / format_.pack;

    const u32 memory = shape.more_local != 0 ? more_local_memory : shape.local_memory;
    u64 used = spare_local_bytes + (shape.shuffles != 0 ? 0 : shape.keys * team * sizeof(u32));
    const auto local_copy = [&](u32 genes, u32 bytes_each) {
      const u32 values = PositionFormat::room_for(genes);
      if (used + u64{values} * bytes_each > memory) return 0U;
      used += u64{values} * bytes_each;
      return values;
    };
    const u32 weights = local_copy(problem.genes, sizeof(u32));
    const u32 positions = local_copy(problem.genes << format_.mirrored, sizeof(u32) / format_.pack);
    u32 group = shape.shuffles != 0 ? shape.set_group : team;
    // Fewer lists at once keep their weights in the cache, which saves 4 % at 21,000 genes.
    const bool crowded = weights == 0 && !sets_.has_fixed_weights() && layout.widest.size() >= 64;
    const bool alone = used > more_local_memory / 2;  // on its multiprocessor
    if (shape.shuffles != 0 && (crowded || alone)) group = std::max(group, 512U);
    const Program program = session_.build(
        set_scores_source,
        format_.with({{"GROUP", group},
                      {"TEAM", team},
                      {"SHUFFLES", shape.shuffles},
                      {"INTEGERS", shape.integers},
                      {"KEYS", shape.keys},
                      {"FIXED_WEIGHTS", sets_.has_fixed_weights()},
                      {"LOCAL_WEIGHTS", weights},
                      {"LOCAL_POSITIONS", positions},
                      {"PAIR_INSTRUCTIONS", session_.device().nvidia_generation >= 9},
                      {"SORT_KEYS", sorting_network(shape.keys)},
                      {"MERGE_KEYS", merging_network(shape.keys)}}));
    small_ = {{program, "score_sets"},
              group,
              session_.upload("small sets' members", layout.members),
              session_.upload("small sets' places", layout.places),
              session_.upload("small sets' widths", layout.widest)};
  }

  /// Takes those with more than `above` members.
  void add_large_sets(const Shape& shape, const Problem& problem, std::span<const u32> all,
                      u32 above) {
    const LargeSetLayout layout = lay_out_large_sets(problem, all, above);
    if (layout.rows.empty()) return;
    const u32 group = std::min(shape.set_group, 256U);
    // A power of two, so that similar lists share one build.
    const u32 all_words = std::bit_ceil(ceil_div(problem.genes << format_.mirrored, 32));
    const u32 words = std::min(std::bit_floor(std::max(shape.local_memory / 6, group)), all_words);
    const Program program = session_.build(
        large_sets_source, format_.with({{"GROUP", group},
                                         {"SUM", "u64"},
                                         {"WORDS", words},
                                         {"WINDOWS", words < all_words},
                                         {"FIXED_WEIGHTS", sets_.has_fixed_weights()}}));
    large_ = {{program, "score_large_sets"},
              group,
              session_.upload("large sets' members", layout.members),
              session_.upload("large sets' offsets", layout.offsets),
              session_.upload("large sets' rows", layout.rows)};
  }

  PositionFormat format_;
  Ranking ranking_;
  std::optional<SmallSets> small_;
  std::optional<LargeSets> large_;
};

}  // namespace

std::unique_ptr<DeviceScorer> make_fixed_set_scorer(Session& session, const Shape& shape,
                                                    const Problem& problem, const FixedSets& sets,
                                                    std::unique_ptr<DeviceKeys> keys) {
  PERMSEA_REQUIRE(!sets.has_fixed_weights() || sets.weights.size() == problem.genes);
  if (shape.solo != 0)
    return std::make_unique<SweptScorer>(session, shape, problem, sets, std::move(keys));
  return std::make_unique<SortedScorer>(session, shape, problem, sets, std::move(keys));
}

}  // namespace permsea::engine

// Launches kernels/gene_sets.cl.

#include <algorithm>
#include <cstddef>

#include "core/require.hpp"
#include "engine/opencl/scorer.hpp"

namespace permsea::engine {
namespace {

constexpr const char* gene_sets_source =
#include "embedded/gene_draws.h.inc"
#include "embedded/gene_sets.cl.inc"
    ;

// Weights are doubles or integers, as the build says, so the host knows only their bits.
using ScoreGeneSets = Kernel<void(u64 seed, u64 first, u32 count, u32 genes, Buffer<u64> weights,
                                  u32 rows, Buffer<u32> sizes, u32 alternative, Buffer<u64> totals,
                                  Buffer<std::byte> spill, Buffer<i32> scores)>;

std::vector<u64> bits_of(const std::vector<double>& weights, bool as_integers) {
  std::vector<u64> bits(weights.size());
  std::ranges::transform(weights, bits.begin(), [&](double weight) {
    return as_integers ? u64(weight) : bits_of_double(weight);
  });
  return bits;
}

class GeneSetScorer final : public DeviceScorer {
 public:
  GeneSetScorer(Session& session, const Shape& shape, const Problem& problem,
                const RankedList& list)
      : session_(session),
        group_(shape.solo != 0 ? 1 : warp),
        integers_(shape.integers != 0 && shape.solo == 0 && list.exact),
        weights_(session.upload("list weights", bits_of(list.weights, integers_))),
        sizes_(session.upload("set sizes", problem.sizes)) {
    PERMSEA_REQUIRE(list.weights.size() == problem.genes && problem.sizes.back() < problem.genes);
    // Rounded up, so that similar lists share one build.
    const u64 hits = round_up(problem.sizes.back(), 32);
    const u64 words = round_up(ceil_div(problem.genes, 64), 32);
    // The size of a Workspace, in kernels/gene_draws.h.
    const u64 weight_bytes = hits * sizeof(double);
    const u64 bitmap_bytes = words * (sizeof(u64) + sizeof(u32));
    const u64 workspace =
        hits * 2 * sizeof(u32) +
        (shape.solo != 0 ? weight_bytes + bitmap_bytes : std::max(weight_bytes, bitmap_bytes));
    constexpr u32 spare_bytes = 64;  // for a counter, and for alignment
    const bool spill = workspace + group_ * sizeof(double) + spare_bytes > shape.local_memory;
    kernel_ = {session.build(gene_sets_source, {{"SOLO", shape.solo},
                                                {"GROUP", group_},
                                                {"SHUFFLES", shape.shuffles},
                                                {"ITEM_ROWS", shape.solo != 0 ? 16U : 1U},
                                                {"UNROLL", shape.solo != 0 ? 1 : shape.unroll},
                                                {"EXACT", list.exact},
                                                {"INTEGERS", integers_},
                                                {"SUM", integers_ ? "long" : "double"},
                                                {"MOST_HITS", hits},
                                                {"WORDS", words},
                                                {"SPILL", spill}}),
               "score_gene_sets"};
    const u64 affordable = session.device().largest_buffer / 8 / workspace;
    groups_ = std::clamp<u64>(affordable, 1,
                              session.device().compute_units * (shape.solo != 0 ? 4 : 128));
    totals_ = session.reserve<u64>("total weights", groups_ * problem.rows());
    spill_ = session.reserve<std::byte>("workspaces", spill ? groups_ * workspace : 0);
  }

  [[nodiscard]] u64 bytes_per_permutation() const override { return 0; }

  void launch(const Problem& problem, Range range, const Buffer<i32>& scores) override {
    session_.launch(kernel_, line_of(std::min(groups_, range.size()), group_), problem.seed,
                    range.begin, range.size(), problem.genes, weights_, problem.rows(), sizes_,
                    u32(problem.alternative), totals_, spill_, scores);
  }

 private:
  Session& session_;
  u32 group_;
  bool integers_;
  u64 groups_;
  ScoreGeneSets kernel_;
  Buffer<u64> weights_, totals_;
  Buffer<u32> sizes_;
  Buffer<std::byte> spill_;
};

}  // namespace

std::unique_ptr<DeviceScorer> make_gene_set_scorer(Session& session, const Shape& shape,
                                                   const Problem& problem, const RankedList& list) {
  return std::make_unique<GeneSetScorer>(session, shape, problem, list);
}

}  // namespace permsea::engine

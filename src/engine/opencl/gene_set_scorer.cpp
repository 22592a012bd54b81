// Launches kernels/gene_sets.cl.

#include <algorithm>

#include "engine/opencl/scorer.hpp"

namespace permsea::engine {
namespace {

constexpr const char* source =
#include "embedded/gene_draws.h.inc"
#include "embedded/gene_sets.cl.inc"
    ;

class GeneSetScorer final : public DeviceScorer {
 public:
  GeneSetScorer(Session& session, const Shape& shape, const Problem& problem,
                const RankedList& list)
      : session_(session),
        group_(shape.solo != 0 ? 1 : 32),
        weights_(session.upload("list weights", list.weights)),
        sizes_(session.upload("set sizes", problem.sizes)) {
    // Rounded up, so that similar lists share one build.
    const u64 hits = round_up(problem.sizes.back(), 32);
    const u64 words = round_up(ceil_div(problem.genes, 64), 32);
    const u64 workspace =
        hits * 8 + (shape.solo != 0 ? hits * 8 + words * 12 : std::max(hits * 8, words * 12));
    const bool spill = workspace + group_ * 8 + 64 > shape.local_memory;
    program_ = session.build(source, {{"SOLO", shape.solo},
                                      {"GROUP", group_},
                                      {"SHUFFLES", shape.shuffles},
                                      {"ITEM_ROWS", shape.solo != 0 ? 16U : 1U},
                                      {"UNROLL", shape.solo != 0 ? 1 : shape.unroll},
                                      {"EXACT", list.exact},
                                      {"MOST_HITS", hits},
                                      {"WORDS", words},
                                      {"SPILL", spill}});
    const u64 affordable = session.device().largest_buffer / 8 / workspace;
    groups_ = std::clamp<u64>(affordable, 1,
                              session.device().compute_units * (shape.solo != 0 ? 4 : 128));
    totals_ = session.reserve("total weights", groups_ * problem.rows() * 8);
    spill_ = session.reserve("workspaces", spill ? groups_ * workspace : 0);
  }

  [[nodiscard]] u64 bytes_per_permutation() const override { return 0; }

  void launch(const Problem& problem, Range range, const Buffer& scores) override {
    session_.launch(program_, "score_gene_sets", line_of(std::min(groups_, range.size()), group_),
                    {problem.seed, range.begin, u32(range.size()), problem.genes, weights_,
                     problem.rows(), sizes_, u32(problem.alternative), totals_, spill_, scores});
  }

 private:
  Session& session_;
  u32 group_;
  u64 groups_;
  Program program_;
  Buffer weights_, sizes_, totals_, spill_;
};

}  // namespace

std::unique_ptr<DeviceScorer> make_gene_set_scorer(Session& session, const Shape& shape,
                                                   const Problem& problem, const RankedList& list) {
  return std::make_unique<GeneSetScorer>(session, shape, problem, list);
}

}  // namespace permsea::engine

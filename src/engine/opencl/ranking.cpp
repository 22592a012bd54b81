// Launches kernels/deal_genes.cl and ranking.cl. kernels/spans.h explains their words.

#include "engine/opencl/ranking.hpp"

#include <algorithm>
#include <bit>

namespace permsea::engine {
namespace {

constexpr const char* dealing_source =
#include "embedded/spans.h.inc"

#include "embedded/deal_genes.cl.inc"
    ;
constexpr const char* ranking_source =
#include "embedded/positions.h.inc"
#include "embedded/spans.h.inc"

#include "embedded/ranking.cl.inc"
    ;

using DealGenes = Kernel<void(u32 genes, u32 pieces, Buffer<u32> keys, Buffer<u64> dealt,
                              Buffer<u32> plans, Buffer<u32> counts_before)>;
using RankPieces =
    Kernel<void(u32 genes, Buffer<u64> dealt, Buffer<u32> plans, Buffer<u32> counts_before,
                double exponent, double full_weight, Buffer<u32> ranked, Buffer<u32> weights)>;
using PlaceGenes =
    Kernel<void(u32 genes, Buffer<u32> ranked, Buffer<u16> positions, Buffer<u32> weights)>;

constexpr u32 item_genes = 8;
/// Of local memory for each gene of a group: its pair, and its bucket or a share of the spans'
/// tables.
constexpr u32 gene_bytes = 16;

u32 group_for(const Shape& shape, u32 genes) {
  // A word must hold a gene and a tag.
  const u32 most = std::min({shape.rank_group * item_genes, shape.buckets,
                             shape.local_memory / gene_bytes, UINT32_MAX / genes});
  return std::bit_floor(std::max(most / item_genes, 32U));
}

}  // namespace

PositionFormat::PositionFormat(const Shape& shape, u32 genes, bool has_mirrored)
    : mirrored(has_mirrored ? 1 : 0),
      pack((genes << mirrored) + padding <= UINT16_MAX ? shape.pack : 1),
      scale(pack == 1 || (genes + padding) * sizeof(u32) <= UINT16_MAX ? sizeof(u32) : 1) {}

std::vector<Define> PositionFormat::with(std::vector<Define> defines) const {
  defines.insert(defines.end(), {{"SOLO", 0},
                                 {"PACK", pack},
                                 {"POSITION_SCALE", scale},
                                 {"PADDING", padding},
                                 {"MIRRORED", mirrored}});
  return defines;
}

Ranking::Ranking(Session& session, const Shape& shape, PositionFormat format, u32 genes,
                 const FixedSets& sets)
    : session_(session),
      sets_(sets),
      format_(format),
      genes_(genes),
      group_(group_for(shape, genes)) {
  // At a tenth of a piece on average, one span in 2e7 does not fit. The sample, of two genes to a
  // span, must fit too.
  spans_ = std::min(std::bit_ceil(std::max(64U, ceil_div(10 * genes, capacity()))), capacity() / 2);
  // A piece falls short of its capacity by less than a span on average, and two in a row always
  // hold more than one could.
  const u32 shortfall = std::min(genes / spans_ * 3 / 2, capacity() / 2);
  pieces_ = std::min(genes / (capacity() - shortfall) + 2, spans_);
  std::vector<Define> defines = {{"GROUP", group_}, {"ITEM_GENES", item_genes},
                                 {"SPANS", spans_}, {"SPAN_LEVELS", u64(std::countr_zero(spans_))},
                                 {"SUM", "u32"},    {"SHUFFLES", shape.shuffles}};
  dealing_ = session.build(dealing_source, defines);
  defines.emplace_back("FIXED_WEIGHTS", sets.has_fixed_weights());
  defines.emplace_back("LINEAR_WEIGHTS", sets.exponent == 1);
  ranking_ = session.build(ranking_source, format.with(defines));
}

u32 Ranking::capacity() const { return group_ * item_genes; }
u64 Ranking::plan_words() const { return 5 * spans_ + 4; }
u64 Ranking::count_words() const { return u64{ceil_div(genes_, capacity()) + 1} * (spans_ + 1); }
u64 Ranking::position_halves() const {
  return PositionFormat::room_for(genes_ << format_.mirrored) * 2 / format_.pack;
}
u64 Ranking::weight_words() const {
  return sets_.has_fixed_weights() ? 0 : PositionFormat::room_for(genes_);
}

u64 Ranking::bytes_per_permutation() const {
  return genes_ * sizeof(u64) + position_halves() * sizeof(u16) +
         (plan_words() + count_words() + weight_words()) * sizeof(u32);
}

Ranking::Lists Ranking::launch(const Buffer<u32>& keys, u64 count) {
  const auto dealt = session_.reserve<u64>("dealt genes", count * genes_);
  const auto plans = session_.reserve<u32>("plans of the ranking", count * plan_words());
  const auto counts = session_.reserve<u32>("counts of the ranking", count * count_words());
  const Buffer<u32>& ranked = keys;  // which are no longer needed by then
  Lists lists = {session_.reserve<u16>("positions", count * position_halves()),
                 session_.reserve<u32>("weights", count * weight_words())};
  const u32 chunks = ceil_div(genes_, capacity());

  const auto grid = [&](u64 parts) { return Grid{{parts, count}, {group_, 1}}; };
  session_.launch(DealGenes{dealing_, "deal_genes"}, line_of(count, group_), genes_, pieces_, keys,
                  dealt, plans, counts);
  session_.launch(RankPieces{ranking_, "rank_pieces"}, grid(pieces_), genes_, dealt, plans, counts,
                  sets_.exponent, sets_.full_weight, ranked, lists.weights);
  session_.launch(PlaceGenes{ranking_, "place_genes"}, grid(chunks), genes_, ranked,
                  lists.positions, lists.weights);
  return lists;
}

}  // namespace permsea::engine

// permsea::overlap: names in, one process at work, rows out.
#include "permsea/overlap.hpp"

#include "analysis/overlap_run.hpp"
#include "api/call.hpp"
#include "api/views.hpp"
#include "study/gene_lists.hpp"

namespace permsea {
namespace {

TestedList spelled_out(const ListStudy& study, std::size_t list, const ListResult& result) {
  TestedList tested = {study.contrasts[list].name,
                       std::uint32_t(study.contrasts[list].genes.size()),
                       study.outside[list],
                       {}};
  tested.sets.reserve(result.rows.size());
  for (const OverlapRow& row : result.rows) {
    std::vector<std::string> genes;
    for (const std::uint32_t gene : result.genes_of(row)) genes.push_back(study.genes[gene]);
    tested.sets.push_back({.set = study.sets.names[row.set],
                           .size = row.counts.set,
                           .overlap = row.counts.both,
                           .expected = row.counts.expected(),
                           .odds_ratio = row.counts.odds_ratio(),
                           .pval = row.pval,
                           .padj = row.padj,
                           .genes = std::move(genes),
                           .log10_pval = row.log10_pval,
                           .collection = study.sets.collections[row.set],
                           .theme = row.theme < 0 ? "" : study.sets.names[row.theme]});
  }
  return tested;
}

}  // namespace

Overlaps overlap(std::span<const GeneList> lists, const Background& background,
                 std::span<const GeneSet> sets, const OverlapOptions& options,
                 const Control& control) {
  const api::Call call(control);
  Options shared;
  shared.min_size = options.min_size;
  shared.max_size = options.max_size;
  shared.match = options.match;
  shared.strict = options.strict;
  shared.allow = options.allow;
  require_valid({"overlap", shared});

  Notices notices;
  notices.allow(options.allow);
  const ListStudy study =
      study::assemble_lists(api::tables_of_lists(lists, background, sets), shared, notices);
  Overlaps overlaps = {std::uint32_t(study.genes.size()), {}, notices.all()};
  analysis::test_lists(
      study, options.adjust, call.threads(), call.cancel(),
      [&](const std::vector<ListResult>& results) {
        for (const ListResult& result : results)
          overlaps.lists.push_back(spelled_out(study, overlaps.lists.size(), result));
      });
  return overlaps;
}

}  // namespace permsea

// The public functions: views in, one process at work, values out.
#include "permsea/permsea.hpp"

#include "analysis/run.hpp"
#include "api/call.hpp"
#include "api/views.hpp"
#include "core/verdict.hpp"

namespace permsea {
namespace {

TestedSet spelled_out(const Study& study, const ContrastResult& result, const SetResult& row) {
  std::vector<std::string> leading_edge;
  leading_edge.reserve(row.leading_edge.size());
  for (const std::uint32_t gene : row.leading_edge) leading_edge.push_back(study.genes[gene]);
  const double* null_scores = result.null_scores.data() + row.null_row * result.kept;
  return {.set = study.sets.names[row.set],
          .size = row.size,
          .es = row.es,
          .nes = row.nes,
          .pval = row.pval,
          .pval_log2err = row.pval_log2err,
          .padj = row.padj,
          .fdr = row.fdr,
          .fwer = row.fwer,
          .n_extreme = row.n_extreme,
          .n_same_sign = row.n_same_sign,
          .rank_at_max = row.rank_at_max,
          .leading_edge = std::move(leading_edge),
          .log10_pval = row.log10_pval,
          .pval_method = std::string(pval_method_names[std::size_t(row.pval_method)]),
          .group = row.group < 0 ? "" : study.sets.names[row.group],
          .null_scores = {null_scores, null_scores + result.kept},
          .collection = study.sets.collections[row.set],
          .theme = row.theme < 0 ? "" : study.sets.names[row.theme],
          .pval_robust = row.pval_robust,
          .padj_robust = row.padj_robust,
          .significant = is_significant(row)};
}

class MemorySink final : public analysis::Sink {
 public:
  MemorySink(const Study& study, std::vector<TestedContrast>& contrasts)
      : study_(study), contrasts_(contrasts) {}

  void add(std::vector<ContrastResult> results) override {
    for (ContrastResult& result : results) {
      TestedContrast& tested = contrasts_.emplace_back();
      tested.name = study_.contrasts[result.contrast].name;
      tested.positive = study_.contrasts[result.contrast].positive;
      tested.permutations = result.permutations;
      tested.exhaustive = result.exhaustive;
      for (const SetResult& row : result.rows)
        tested.sets.push_back(spelled_out(study_, result, row));
      std::uint32_t place = 0;
      for (const std::uint32_t index : best_first(result.rows)) tested.sets[index].place = place++;
      tested.ranking = std::move(result.ranked_genes);
      tested.scores = std::move(result.ranked_scores);
      tested.log_fold_changes = std::move(result.fits.log_fold_changes);
      tested.gene_pvals = std::move(result.fits.pvals);
      tested.gene_padjs = std::move(result.fits.padjs);
    }
  }

 private:
  const Study& study_;
  std::vector<TestedContrast>& contrasts_;
};

Results analyse(Tables tables, Mode mode, const Options& options, const Control& control) {
  api::Call call(control);
  Notices notices;
  notices.allow(options.allow);
  const analysis::Source source(std::move(tables), mode, options, call.threads(), notices);
  Results results;
  MemorySink sink(source.study(), results.contrasts);
  analysis::run(source, call.executor(), sink,
                {.stop = call.cancel(), .on_progress = control.on_progress}, notices);
  results.genes = source.study().genes;
  const GeneSets& sets = source.study().sets;
  for (std::uint32_t set = 0; set < sets.names.size(); ++set) {
    const auto members = sets.members_of(set);
    results.sets.push_back({sets.names[set], {members.begin(), members.end()}});
  }
  results.notices = notices.all();
  return results;
}

}  // namespace

Results preranked(const GeneTable& ranks, std::span<const GeneSet> sets, const Options& options,
                  const Control& control) {
  return analyse(api::tables_of_ranks(ranks, sets), Mode::preranked, options, control);
}

Results phenotype(const GeneTable& expression, std::span<const SampleColumn> samples,
                  std::span<const GeneSet> sets, const Options& options, const Control& control) {
  return analyse(api::tables_of_expression(expression, samples, sets), Mode::phenotype, options,
                 control);
}

Results model(const GeneTable& expression, std::span<const SampleColumn> samples,
              std::span<const GeneSet> sets, const Options& options, const Control& control) {
  return analyse(api::tables_of_expression(expression, samples, sets), Mode::model, options,
                 control);
}

Results model(const GeneTable& expression, const DesignMatrix& design,
              std::span<const GeneSet> sets, const Options& options, const Control& control) {
  Tables tables = api::tables_of_expression(expression, design.columns, sets);
  std::swap(tables.design_matrix.columns, tables.expression.annotations.columns);
  tables.design_matrix.origin = "design";
  return analyse(std::move(tables), Mode::model, options, control);
}

}  // namespace permsea

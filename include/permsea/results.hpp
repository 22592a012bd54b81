// What an analysis returns. docs/outputs.md defines each number. NaN stands for undefined.
#pragma once

#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

#include "permsea/notice.hpp"

namespace permsea {

/// One row of results.tsv.
struct TestedSet {
  std::string set;
  std::uint32_t size = 0;
  double es = 0;
  double nes = 0;
  double pval = 1;
  double pval_log2err = 0;
  double padj = 1;
  double fdr = 1;
  double fwer = 1;
  std::uint64_t n_extreme = 0;
  std::uint64_t n_same_sign = 0;
  std::uint32_t rank_at_max = 0;
  std::vector<std::string> leading_edge;
  double log10_pval = 0;
  std::string pval_method;          ///< "counted", "sampled" or "exact".
  std::string group;                ///< Empty unless padj is at most 0.05, like `theme`.
  std::vector<double> null_scores;  ///< Of the first Options::keep_null permutations.
  std::string collection;
  std::string theme;
  double pval_robust = NAN;  ///< Only the gene-set null has these two.
  double padj_robust = NAN;
  bool significant = false;  ///< By padj_robust if there is one, and else by padj.
  std::uint32_t place = 0;   ///< From 0, in the order in which a summary should show the sets.
};

/// One ranked list, or one comparison of samples.
struct TestedContrast {
  std::string name;
  std::string positive;  ///< What a positive score means.
  std::uint64_t permutations = 0;
  bool exhaustive = false;      ///< Every distinct labeling was scored once.
  std::vector<TestedSet> sets;  ///< By ascending p.

  std::vector<std::uint32_t> ranking;  ///< Indices into Results::genes, top first.
  std::vector<double> scores;          ///< This and the three below follow `ranking`.
  // From model() only, where the scores are moderated t.
  std::vector<double> log_fold_changes;
  std::vector<double> gene_pvals;
  std::vector<double> gene_padjs;
};

/// A set as it was matched to the data.
struct MatchedSet {
  std::string name;
  std::vector<std::uint32_t> members;  ///< Ascending indices into Results::genes.
};

struct Results {
  std::vector<std::string> genes;  ///< After merging, in byte order.
  std::vector<MatchedSet> sets;    ///< Tested or not, in byte order.
  std::vector<TestedContrast> contrasts;
  std::vector<Notice> notices;
};

}  // namespace permsea

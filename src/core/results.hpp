// What a run found. NaN stands for undefined.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/study.hpp"
#include "permsea/notice.hpp"

namespace permsea {

enum class PvalMethod : std::uint8_t { counted, sampled, exact };
inline constexpr std::array<std::string_view, 3> pval_method_names = {"counted", "sampled",
                                                                      "exact"};

/// One row of results.tsv.
struct SetResult {
  std::uint32_t set = 0;  ///< Index into Study::sets.
  std::uint32_t size = 0;
  double es = 0;
  double credit = 1;  ///< The part of `es` that is tested: see nulls/common/ties.hpp.
  double nes = 0;     ///< NaN when no null score has the sign of `es`.
  double pval = 1;    ///< Never 0: at least the smallest normal double, where log10_pval goes on.
  double log10_pval = 0;
  double pval_log2err = 0;
  PvalMethod pval_method = PvalMethod::counted;
  double padj = 1;
  double pval_robust = NAN;  ///< Only the gene-set null has these two.
  double padj_robust = NAN;
  double padj_screen = NAN;  ///< Over all contrasts, once those are finished.
  double fdr = 1;
  double fwer = 1;
  std::uint64_t n_extreme = 0;
  std::uint64_t n_same_sign = 0;
  std::uint32_t rank_at_max = 0;            ///< Broad's RANK AT MAX.
  std::vector<std::uint32_t> leading_edge;  ///< Indices into Study::genes, the outermost first.
  std::uint32_t null_row = 0;               ///< Within this contrast's histogram.
  double null_mean = 0;                     ///< Of the null scores with the sign of `es`.
  double null_sd = 0;
  double pval_normal = 1;
  std::int32_t group = -1;  ///< The set that represents this one's group; -1 if padj > 0.05.
  std::int32_t theme = -1;  ///< Likewise for its theme, which joins groups.
};

/// A linear model's findings for each gene, in the order of the ranking. Its score is the t, or
/// for a test with no direction the root of F.
struct GeneFits {
  std::vector<double> log_fold_changes;  ///< Of an F-test, the largest in size.
  std::vector<double> t;                 ///< NaN for an F-test.
  std::vector<double> pvals;
  std::vector<double> padjs;
  std::vector<double> means;      ///< Of the log expression.
  std::vector<double> sds;        ///< Residual standard deviations,
  std::vector<double> prior_sds;  ///< and the trend that they are moderated towards.
  double prior_df = 0;
  double residual_df = 0;
};

struct ContrastResult {
  std::uint32_t contrast = 0;  ///< Index into Study::contrasts.
  std::uint64_t permutations = 0;
  std::uint64_t further = 0;  ///< The most draws that any set got after those.
  bool exhaustive = false;    ///< Every distinct labeling was scored once.

  std::vector<std::uint32_t> ranked_genes;  ///< Indices into Study::genes, top first.
  std::vector<double> ranked_scores;
  std::optional<Scale> scale;   ///< Of those scores. Set if the rows have robust p-values.
  GeneFits fits;                ///< Empty but for linear models.
  std::vector<SetResult> rows;  ///< By ascending p.
  std::vector<LeftOutSet> left_out;

  std::uint32_t bins = 0;  ///< Equal bins over [-1, 1]: a power of two, alike in every contrast.
  std::vector<std::uint64_t> histogram;  ///< [null row][bin]
  std::uint64_t kept = 0;                ///< Permutations in `null_scores`.
  std::vector<double> null_scores;       ///< [null row][permutation]
};

/// The stages of a rank's wall time. They do not overlap.
enum class Stage : std::uint8_t { startup, read, compute, transfer, wait, write };
inline constexpr std::array<std::string_view, 6> stage_names = {"startup",  "read", "compute",
                                                                "transfer", "wait", "write"};

struct RankRecord {
  std::string host;
  std::string device;
  std::uint32_t threads = 0;
  std::uint64_t permutations = 0;
  std::array<double, stage_names.size()> seconds = {};
  double kernel_seconds = 0;  ///< The part of compute that a device spent in kernels, by its clock.
  std::string kernel_profile;  ///< That time by kernel: "name=seconds name=seconds".

  template <class Archive>
  void serialize(Archive& archive) {
    archive(host, device, threads, permutations, seconds, kernel_seconds, kernel_profile);
  }
};

/// Flags without their dashes, each with its value.
using Settings = std::vector<std::pair<std::string, std::string>>;

/// How the run went. Nothing here reaches results.tsv.
struct RunRecord {
  std::string command_line;
  Settings settings;  ///< Every option in force, and "mode".
  std::vector<RankRecord> ranks;
  std::vector<Notice> notices;
};

}  // namespace permsea

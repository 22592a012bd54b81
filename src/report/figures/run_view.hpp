// What the dot plot, the bar chart, the network, the heat map of contrasts and the workbook are
// made from. It says nothing of how the sets were tested, so any kind of run that fills it in has
// them all.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "core/results.hpp"
#include "report/report.hpp"

namespace permsea::report {

struct FoundSet {
  std::uint32_t set = 0;  ///< Index into RunView::sets.
  double effect = 0;      ///< Its place on the axis. If that is not finite, the figure says so.
  double padj = 1;
  /// The genes behind the finding, as indices into RunView::genes, in any order. Their number is
  /// the size of a dot, and the network joins the sets that share them.
  std::vector<std::uint32_t> genes;
  double padj_robust = NAN;  ///< Where there is one, it decides.

  [[nodiscard]] bool is_robust() const { return !std::isnan(padj_robust); }
  [[nodiscard]] double deciding_padj() const { return is_robust() ? padj_robust : padj; }
};

/// Of one contrast.
struct Findings {
  /// What a positive and a negative effect mean. Both are empty if an effect has no direction.
  std::string positive;
  std::string negative;
  std::vector<FoundSet> sets;  ///< Every tested set, best first, and so by verdict.
};

struct TableColumn {
  std::string name;
  std::string meaning;
  std::variant<std::vector<double>, std::vector<std::string>> cells;  ///< NaN is undefined.
};

/// A sheet of the workbook.
struct Table {
  std::string name;  ///< Such as "Results": ours, and never the user's text.
  /// One contrast's rows. Every contrast must give the same columns.
  std::function<std::vector<TableColumn>(std::size_t contrast)> columns;
};

/// It borrows from the open file of results, which must outlive it.
struct RunView {
  std::vector<std::string> contrasts;
  std::span<const std::string> sets;
  std::span<const std::string> titles;   ///< What is shown for each set.
  std::vector<std::string> collections;  ///< For each set, or empty if they are not known.
  std::span<const std::string> genes;    ///< As they are shown.

  std::string effect_name;   ///< For a sentence or a key: "NES".
  std::string effect_title;  ///< For an axis: "Normalised enrichment score (NES)".
  std::string genes_title;   ///< What FoundSet::genes are: "Leading-edge genes".
  std::function<Findings(std::size_t contrast)> findings;

  std::vector<Table> tables;
  Settings settings;  ///< Whatever describes the run: its version, command, options and inputs.
  std::vector<std::string> notices;
};

/// Writes whichever of them `request` asks for, for its choice
/// of contrasts and sets, and returns the files. remove_derived() knows them for permsea's.
///
/// Requires !request.asks_for_page(). Throws InputError, before it writes anything, if the request
/// is for another figure or export, has an unknown name, or would replace a file of the user's.
std::vector<std::filesystem::path> fulfil(const ReportRequest& request, const RunView& run);

}  // namespace permsea::report

// Which contrasts and sets a request means, and what its figures call them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "core/verdict.hpp"
#include "report/figures/run_view.hpp"

namespace permsea::report {

[[nodiscard]] inline Verdict verdict_of(const FoundSet& set) {
  return permsea::verdict_of(set.padj, set.padj_robust);
}

[[nodiscard]] inline bool is_significant(const FoundSet& set) {
  return verdict_of(set) == Verdict::significant;
}

/// The indices in `all` of `names`, each once, or every index if there are no names. Throws
/// InputError, with some names that would do, if one is not there. `noun` is what they name.
[[nodiscard]] std::vector<std::size_t> indices_of(const std::vector<std::string>& names,
                                                  std::span<const std::string> all,
                                                  const char* noun);

class Choice {
 public:
  /// Throws InputError if the request names a contrast, set or collection that the run lacks.
  Choice(const ReportRequest& request, const RunView& run);

  [[nodiscard]] const std::vector<std::size_t>& contrasts() const { return contrasts_; }
  [[nodiscard]] const std::set<std::uint32_t>& named_sets() const { return named_; }
  [[nodiscard]] const std::string& label_of(std::uint32_t set) const;

  /// The run's findings, with the directions as the user names them. Throws
  /// InputError if those names would mislead.
  [[nodiscard]] Findings findings(std::size_t contrast);

  /// Whether it is of a collection that the request admits.
  [[nodiscard]] bool is_eligible(const FoundSet& set) const;
  /// Of `sets`, which are best first, those that the request names and its top ones. If it chooses
  /// none, up to `usual` sets with padj <= 0.05, or as many of the best if there is no such set.
  [[nodiscard]] std::vector<FoundSet> among(std::span<const FoundSet> sets,
                                            std::size_t usual) const;

 private:
  const ReportRequest& request_;
  const RunView& run_;
  std::vector<std::size_t> contrasts_;
  std::set<std::uint32_t> named_;
  std::vector<std::string> tidy_names_;
  std::set<std::string> renamed_;  // The run's own names of the directions that were renamed.
};

}  // namespace permsea::report

// What a page says of a whole screen, when it cannot show every list.
#pragma once

#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <vector>

#include "io/record/results_file.hpp"

namespace permsea::report {

/// A page shows every contrast of a run that has no more than this.
inline constexpr std::size_t most_contrasts_in_full = 1000;

/// One pass over the significant rows of every list, in memory that is a few bytes for each.
class ScreenSurvey {
 public:
  explicit ScreenSurvey(const io::ResultsFile& file);

  /// The lists with the most significant sets, the most first.
  [[nodiscard]] std::vector<io::StoredContrast> strongest_lists() const;

  /// The lists that have significant sets, and for each set how often and where it is significant.
  [[nodiscard]] nlohmann::json summary() const;

 private:
  struct Finding {
    double nes;
    std::uint32_t list;
  };
  struct Theme {
    std::uint32_t set;
    double nes;
    std::int32_t theme;
  };
  struct Side {
    std::uint32_t lists = 0;
    std::vector<Finding> strongest;
  };

  [[nodiscard]] nlohmann::json lists() const;
  void add(std::uint32_t list, std::uint32_t set, double es, double nes);

  const io::ResultsFile& file_;
  std::vector<std::uint32_t> significant_;  ///< By list,
  std::vector<std::vector<Theme>> themes_;  ///< as are the best of these.
  std::uint64_t over_screen_ = 0;           ///< Findings that hold by padj_screen too.
  std::vector<Side> up_;                    ///< By set.
  std::vector<Side> down_;
};

}  // namespace permsea::report

// All that a rank needs to score any cell, and the controls that follow from it.
#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "core/sparse_rows.hpp"
#include "engine/cell_engine.hpp"
#include "permsea/score.hpp"
#include "study/cells.hpp"

namespace permsea::nulls {

inline constexpr std::array<std::string_view, 3> score_method_names = {"ucell", "aucell", "ssgsea"};
inline constexpr u64 most_controls = 100'000'000;
inline constexpr u32 most_max_rank = 2'000'000;
inline constexpr u32 most_bins = 10'000;
inline constexpr double most_ssgsea_weight = 2;

/// A weight of 1, for ssGSEA. No weight of any method is larger.
inline constexpr u32 full_weight = 1U << 26;

struct CellPlan {
  ScoreMethod method = ScoreMethod::ucell;
  Alternative alternative = Alternative::greater;
  u32 max_rank = 0;     ///< 0 for ssGSEA,
  double exponent = 0;  ///< and this for the other two.
  u32 bins = 1;
  u64 seed = 0;
  u64 controls = 0;

  engine::CellProblem problem;
  /// For each set, the one of `problem` that has only its up members. That is the set itself, or
  /// one of those that follow the real sets and get no results.
  std::vector<u32> up_alone;
  std::vector<u32> place_of_feature;  ///< `problem.places` if it has none.
  u32 member_places = 0;
  /// With controls, every gene's place: bin by bin, and by name within a bin.
  std::vector<u32> binned_places;
  std::vector<u32> bin_ends;

  [[nodiscard]] std::size_t sets() const { return up_alone.size(); }
  /// AUCell's weight for each rank by which a gene is above `max_rank`.
  [[nodiscard]] u32 aucell_step() const { return full_weight / max_rank; }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(method, alternative, max_rank, exponent, bins, seed, controls, problem, up_alone,
            place_of_feature, member_places, binned_places, bin_ends);
  }
};

/// The plan without its bins. Warns of options that have no effect. Throws InputError if the sets
/// or genes do not suit the options.
[[nodiscard]] CellPlan plan_cells(const study::CellStudy& study, const RowSource& cells,
                                  ScoreOptions options, Notices& notices);

/// `bins` has one for each gene of `study`.
void set_bins(const study::CellStudy& study, const std::vector<u32>& bins, CellPlan& plan);

/// The batch that starts at control `first`. A control shuffles the genes within each bin, so it
/// gives a set distinct genes, and the same ones whatever other sets there are.
[[nodiscard]] engine::ControlBatch draw_controls(const CellPlan& plan, u64 first, unsigned threads);

}  // namespace permsea::nulls

// Scores in each cell, from a path or from Python's objects, and from a finished folder.
#pragma once

#include <filesystem>

#include "core/results.hpp"
#include "inputs.hpp"
#include "job.hpp"
#include "permsea/score.hpp"

namespace permsea::python {

struct NamedScores {
  Scores scores;
  Names cells;  ///< Empty for an AnnData in memory, whose caller has them.
};

/// Throws as permsea::score() does.
[[nodiscard]] NamedScores score_cells(Job& job, Inputs inputs, const ScoreOptions& options);

[[nodiscard]] NamedScores read_scores(const std::filesystem::path& folder);

}  // namespace permsea::python

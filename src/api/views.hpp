// The caller's views to the tables that a study is assembled from.
#pragma once

#include <span>

#include "core/overlap.hpp"
#include "core/tables.hpp"
#include "permsea/data.hpp"

namespace permsea::api {

/// Each throws InputError if the views disagree in size, or an index is out of range.
[[nodiscard]] Tables tables_of_ranks(const GeneTable& ranks, std::span<const GeneSet> sets);
[[nodiscard]] Tables tables_of_expression(const GeneTable& expression,
                                          std::span<const SampleColumn> samples,
                                          std::span<const GeneSet> sets);

/// The sets, the map from probes to genes, and of the matrix only its ids and origin.
[[nodiscard]] Tables tables_of_names(const GeneTable& expression, std::span<const GeneSet> sets);

[[nodiscard]] ListTables tables_of_lists(std::span<const GeneList> lists,
                                         const Background& background,
                                         std::span<const GeneSet> sets);

}  // namespace permsea::api

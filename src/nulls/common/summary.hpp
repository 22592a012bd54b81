// The steps from a Tally to a contrast's results that every null takes.
#pragma once

#include <span>

#include "nulls/common/null_side.hpp"
#include "nulls/null.hpp"

namespace permsea::nulls {

/// (1 + part) / (1 + whole), which is never zero.
[[nodiscard]] double counted_p(u64 part, u64 whole);

/// The variance of log(counted_p()).
[[nodiscard]] double variance_of_log(u64 part, u64 whole);

/// These fill a row's p-value, its logarithm, method and error. `error` is that of the natural log.
void set_p(SetResult& row, PvalMethod method, double p, double error);
void set_log_p(SetResult& row, PvalMethod method, double log_p, double error);

/// The first step: fills each row's counts, NES and counted p-value.
void count_p_values(const Problem& problem, std::span<const NullRow> nulls, Observed& observed);

/// Adds the stages of a sequential contrast to its counts.
void add_further_counts(Prepared& contrast);

/// The last step: orders the rows, adjusts and groups them, and adds the null's distribution, with
/// FDR and FWER from its histograms. The result is moved out of `contrast`.
[[nodiscard]] ContrastResult finish_pooled(Prepared& contrast, Tally tally,
                                           std::span<const NullRow> nulls);

/// Every step, for a null whose sets were counted jointly after a pilot.
[[nodiscard]] ContrastResult summarise_jointly(Prepared contrast, Tally tally);

}  // namespace permsea::nulls

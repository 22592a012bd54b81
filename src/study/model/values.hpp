// Tells counts from log values by their distribution.
#pragma once

#include <optional>

#include "core/notices.hpp"
#include "core/options.hpp"
#include "core/tables.hpp"

namespace permsea::study {

/// Whether the values are beyond doubt reads that were counted or estimated, and never scaled.
[[nodiscard]] bool are_raw_counts(const Matrix& matrix);

/// Announces the choice, and doubts it if the values belie it. Throws InputError for negative
/// counts, and for values that are neither kind, such as TPM, unless `stated`.
[[nodiscard]] Values choose_values(const Matrix& matrix, std::optional<Values> stated,
                                   Notices& notices);

}  // namespace permsea::study

// Tells counts from log values by their distribution.
#pragma once

#include <optional>

#include "core/notices.hpp"
#include "core/options.hpp"
#include "core/tables.hpp"

namespace permsea::study {

/// Announces the choice, and warns if the values belie it. Throws InputError for negative counts,
/// and for values that are neither kind, such as TPM, unless `stated`.
[[nodiscard]] Values choose_values(const Matrix& matrix, std::optional<Values> stated,
                                   Notices& notices);

}  // namespace permsea::study

// Tables to a Study: cleans, matches and selects genes, sets and samples.
#pragma once

#include "core/notices.hpp"
#include "core/options.hpp"
#include "core/study.hpp"
#include "core/tables.hpp"

namespace permsea::study {

/// What the data must be fit for.
struct Purpose {
  Mode mode = Mode::preranked;
  bool shuffles_labels = false;  ///< The null moves labels between samples.
};

/// All that is dropped, merged or inferred goes to `notices`. Throws InputError if a table is
/// unusable or nothing can be tested.
[[nodiscard]] Study assemble(Tables tables, Purpose purpose, const Options& options,
                             unsigned threads, Notices& notices);

}  // namespace permsea::study

// What makes two runs of `overlap` the same analysis.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "analysis/identity.hpp"
#include "core/overlap.hpp"
#include "io/input_options.hpp"
#include "io/list_inputs.hpp"

namespace permsea::io {

class OverlapIdentity {
 public:
  OverlapIdentity(const ListStudy& study, const Options& options, const InputOptions& input,
                  const ListInputs& lists);

  /// As results.h5 stores it.
  [[nodiscard]] Settings settings() const;
  /// Why the run with these settings is another analysis, to follow the name of its file.
  [[nodiscard]] std::optional<std::string> difference(Settings stored) const;

 private:
  analysis::Identity identity_;
};

/// Whether the results.h5 in `folder` can be read, and is of `overlap`.
[[nodiscard]] bool holds_overlaps(const std::filesystem::path& folder);

}  // namespace permsea::io

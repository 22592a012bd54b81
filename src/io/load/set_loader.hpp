// The sets and the chip. They are opened first, to help find the data's identifiers, and completed
// last, when those are known.
#pragma once

#include <optional>
#include <vector>

#include "io/load/loader.hpp"
#include "io/text/chip.hpp"
#include "io/text/sets.hpp"

namespace permsea::io {

class SetLoader {
 public:
  explicit SetLoader(Loader& loader) : loader_(loader), tables_(loader.tables) {}

  /// Returns the identifiers that the data should match.
  [[nodiscard]] Vocabulary open();
  [[nodiscard]] const Chip* chip() const { return chip_ ? &chip_->chip : nullptr; }
  /// Requires the data.
  void close();

 private:
  [[nodiscard]] Vocabulary genes_of_data();
  void complete_symbols(const std::optional<Chip>& downloaded);

  Loader& loader_;
  Tables& tables_;
  std::vector<SetFile> set_files_;
  Names cached_sets_;
  std::optional<ChipFile> chip_;
};

}  // namespace permsea::io

// The output folder, held by one job at a time.
#pragma once

#include <filesystem>
#include <optional>

#include "core/results.hpp"

namespace permsea::io {

/// Creates the folder if need be, proves that it can be written, and holds it until destroyed or
/// until the process dies in any way. Clears away the temporary files of a killed job. A folder
/// that it created and that is still empty is removed again.
///
/// Throws InputError if the folder cannot be written or another job holds it.
class FolderLock {
 public:
  explicit FolderLock(std::filesystem::path folder);
  ~FolderLock();
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;

 private:
  std::filesystem::path folder_;
  int descriptor_ = -1;
  bool created_ = false;
};

/// RunRecord::settings of the results.h5 in `folder`, if there is one. Throws InputError if that
/// file cannot be read.
[[nodiscard]] std::optional<Settings> settings_of_results(const std::filesystem::path& folder);

/// The same, but a file that cannot be read counts as absent.
[[nodiscard]] std::optional<Settings> settings_if_readable(const std::filesystem::path& folder);

}  // namespace permsea::io

// Files that appear whole or not at all.
#pragma once

#include <filesystem>
#include <future>
#include <string_view>

#include "core/open_file.hpp"

namespace permsea::io {

/// A hidden file beside `target` that takes its name on commit(), and is removed otherwise.
/// Every member throws RunError if the disk refuses.
class AtomicFile {
 public:
  explicit AtomicFile(std::filesystem::path target);
  ~AtomicFile();
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;

  [[nodiscard]] const std::filesystem::path& target() const { return target_; }
  /// For a library that must open the file by name.
  [[nodiscard]] const std::filesystem::path& temporary() const { return temporary_; }

  void append(std::string_view bytes);
  /// Asks the disk to start on what was written so far, so that sync() has less to wait for.
  /// It does not wait for a busy disk. For one thread at a time.
  void start_sync() const;
  /// Ends the writing. Sync every file of a group before committing the first, so that a full disk
  /// cannot leave some old and some new.
  void sync();
  void commit();

 private:
  std::filesystem::path target_;
  std::filesystem::path temporary_;
  int descriptor_ = -1;
  mutable std::future<void> starting_sync_;
};

/// Replaces `target` with `bytes`.
void write_file(const std::filesystem::path& target, std::string_view bytes);

/// Whether `file` is named as an AtomicFile is before its commit.
[[nodiscard]] bool is_temporary(const std::filesystem::path& file);

/// Whether it is, and its writer has ended: in a folder that is not locked, another may be at work.
[[nodiscard]] bool is_abandoned(const std::filesystem::path& file);

}  // namespace permsea::io

// The checkpoint of a screen: its finished blocks, one after another, in a file that only grows.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "core/notices.hpp"
#include "core/open_file.hpp"
#include "options/identity.hpp"

namespace permsea::io {

inline constexpr const char* journal_name = "checkpoint.screen";

/// Ends `entry` with its checksum, which any rank can do for its own.
void seal(std::vector<std::uint8_t>& entry);

/// A crash may leave the last entries cut short or damaged. They are then dropped, and done again.
/// Writing throws RunError.
class Journal {
 public:
  using Visit = std::function<void(std::span<const std::uint8_t> entry)>;

  /// The folder must be locked. Throws InputError if it holds the journal of another analysis, or
  /// an unreadable one, unless `overwrite` allows a fresh start.
  Journal(const std::filesystem::path& folder, const Identity& identity, bool overwrite,
          Notices& notices);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  /// Whether the folder holds one that this run, or a shorter run of it, began.
  [[nodiscard]] bool was_begun() const { return was_begun_; }

  /// Visits the sound entries of this run, and goes on after the last of them.
  void read(const Visit& visit);

  /// `entry` must be sealed. The first replaces any other run's journal.
  void append(std::span<const std::uint8_t> entry);
  void sync() const;
  /// Also removes another run's, which the constructor has allowed.
  void remove();

 private:
  void open(const Identity& identity);
  [[nodiscard]] bool read_entry(const OpenFile& file, std::vector<std::uint8_t>& entry);

  std::filesystem::path path_;
  Settings identity_;
  Notices& notices_;
  std::optional<OpenFile> file_;  ///< Open if it is this run's.
  bool was_begun_ = false;
  std::uint64_t start_ = 0;  ///< Of the entries.
  std::uint64_t end_ = 0;
  std::uint64_t size_ = 0;
};

}  // namespace permsea::io

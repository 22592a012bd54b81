// Writes tables in Excel's format: a zip archive of XML parts (ECMA-376, SpreadsheetML).
//
// libxlsxwriter is not used: conda-forge lacks it, and Debian 12's drops a number's last digit and
// lets Excel read a name such as a_x0041_b as aAb.
#pragma once

#include <cstddef>
#include <filesystem>
#include <list>
#include <span>
#include <string>
#include <vector>

#include "io/atomic_file.hpp"

namespace permsea::report {

/// Each sheet has a bold header that stays in view, with filters. Rows go to disk as they come, so
/// memory does not grow with them. The same cells give the same bytes. Members throw RunError.
class XlsxFile {
 public:
  static constexpr std::size_t most_rows = 1'048'576;  ///< With the header.
  static constexpr std::size_t longest_text = 32'767;

  struct Heading {
    std::string name;
    std::size_t width;  ///< In characters.
  };

  /// It works in hidden files beside `target`, and does not touch that.
  explicit XlsxFile(std::filesystem::path target) : target_(std::move(target)) {}

  /// `name` must be new, and of at most 31 letters, digits and spaces.
  void add_sheet(const std::string& name, std::span<const Heading> headings);
  /// Each adds the next cell of the last sheet, beginning a row where one is full.
  void add(double number);  ///< NaN leaves it empty.
  /// Requires at most `longest_text` bytes. What XML cannot hold becomes U+FFFD.
  void add(const std::string& text);

  /// Of the last sheet, with its header.
  [[nodiscard]] std::size_t rows() const { return sheets_.back().rows(); }
  [[nodiscard]] std::string bytes() &&;

 private:
  struct Sheet {
    Sheet(const std::filesystem::path& beside, std::string title, std::size_t width)
        : file(beside), name(std::move(title)), columns(width) {}
    [[nodiscard]] std::size_t rows() const { return cells / columns; }

    io::AtomicFile file;  // Never committed.
    std::string name;
    std::size_t columns;
    std::size_t cells = 0;
  };

  void add_cell(const char* attributes, const std::string& content);
  void end_sheet();
  /// All but the sheets, each by its path in the archive.
  [[nodiscard]] std::vector<std::pair<std::string, std::string>> other_parts() const;

  std::filesystem::path target_;
  std::list<Sheet> sheets_;
  std::string pending_;  // Of the last sheet.
};

}  // namespace permsea::report

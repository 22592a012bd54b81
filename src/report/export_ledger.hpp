// Which files in a folder of exports or figures are permsea's.
//
// An export imitates another program, so its look cannot tell it from that program's own output.
// Each such folder therefore has a ledger: a file that lists what was written there, with
// checksums.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "io/record/results_file.hpp"

namespace permsea::report {

class ExportLedger {
 public:
  /// Looks through root/format. A file is permsea's if the ledger there has its checksum, or if it
  /// is exactly what `results` export. That finds those of version 0.1, which kept no ledger.
  /// `results` may be null, or damaged.
  ExportLedger(const std::filesystem::path& root, const std::string& format,
               const io::ResultsFile* results);

  /// Of the ledger itself.
  [[nodiscard]] std::filesystem::path path() const;
  [[nodiscard]] bool owns(const std::filesystem::path& file) const;
  /// All that it owns, the ledger last.
  [[nodiscard]] std::vector<std::filesystem::path> files() const;

  /// Call it before writing the file. It lists the new text at once, beside any old one, so that
  /// the file is known whenever the command is interrupted. Throws RunError.
  void announce(const std::filesystem::path& file, std::string_view text);
  /// Keeps what other commands have listed meanwhile, as the jobs of a workflow may. Writes no
  /// ledger that would be empty. Throws RunError.
  void save();

 private:
  [[nodiscard]] std::string line_for(const std::filesystem::path& file,
                                     std::string_view text) const;
  void add(const std::filesystem::path& file, std::string_view text);
  void add_listed();
  void add_reproducible(const std::string& format, const io::ResultsFile& results,
                        const io::StoredContrast& contrast, const std::filesystem::path& folder);

  std::filesystem::path folder_;
  bool has_ledger_ = false;
  std::map<std::filesystem::path, std::string> lines_;
};

}  // namespace permsea::report

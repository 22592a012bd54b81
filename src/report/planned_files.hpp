// The figures and exports that one command writes. All are planned, and their paths checked, before
// the first is made.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "report/export_ledger.hpp"
#include "report/report.hpp"

namespace permsea::report {

/// Where `request` writes.
[[nodiscard]] std::filesystem::path root_of(const ReportRequest& request);

/// Throws InputError if something is at `path` that is not permsea's, and may not be overwritten.
void require_free(const ReportRequest& request, const std::filesystem::path& path, bool is_own);

/// Throws RunError.
void make_folder_for(const std::filesystem::path& file);

class PlannedFiles {
 public:
  /// Gives the bytes of the file that will be at `path`, whose folder exists.
  using Maker = std::function<std::string(const std::filesystem::path& path)>;

  /// `results`, if there are any, vouch for exports that have no ledger.
  explicit PlannedFiles(const ReportRequest& request, const io::ResultsFile* results = nullptr);

  /// `folder` is that of the figures or of an export, and `name` a path inside it. Throws
  /// InputError if a file of the user's is in the way, or one of that name is planned already.
  void add(const std::string& folder, const std::filesystem::path& name, Maker make);

  /// Makes and writes them in the order that they were added.
  std::vector<std::filesystem::path> write();

 private:
  struct File {
    std::filesystem::path path;
    ExportLedger* ledger;
    Maker make;
  };

  const ReportRequest& request_;
  const io::ResultsFile* results_;
  std::map<std::string, ExportLedger> ledgers_;  // By folder.
  std::set<std::string> taken_;                  // The paths, in lower case.
  std::vector<File> files_;
};

}  // namespace permsea::report

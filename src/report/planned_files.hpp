// The files that one command writes. All are planned, and their paths checked, before the first is
// made.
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

/// Writes report.html with the text that make() gives, and returns its path. Throws InputError
/// beforehand if a file of the user's is in the way, and RunError if the write fails.
std::filesystem::path write_page(const ReportRequest& request,
                                 const std::function<std::string()>& make);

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

#include "report/planned_files.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "io/atomic_file.hpp"
#include "io/record/layout.hpp"
#include "report/exports.hpp"
#include "report/found_files.hpp"
#include "report/ownership.hpp"

namespace permsea::report {
namespace {

namespace fs = std::filesystem;

fs::path root_of(const ReportRequest& request) {
  return request.out.empty() ? request.folder : request.out;
}

void require_free(const ReportRequest& request, const fs::path& path, bool is_own) {
  std::error_code error;
  if (request.overwrite || is_own || !fs::exists(fs::symlink_status(path, error))) return;
  throw InputError(path.string() + " is there already, and is not as permsea wrote it",
                   "Move it, choose another folder with `out`, or pass `overwrite` to replace it.");
}

void make_folder_for(const fs::path& file) {
  std::error_code error;
  fs::create_directories(file.parent_path(), error);
  if (error) fail_to_write(file, error.value());
}

}  // namespace

fs::path write_page(const ReportRequest& request, const std::function<std::string()>& make) {
  fs::path page = root_of(request) / io::report_name;
  require_free(request, page, is_own_report(page));
  make_folder_for(page);
  io::write_file(page, make());
  return page;
}

PlannedFiles::PlannedFiles(const ReportRequest& request, const io::ResultsFile* results)
    : request_(request), results_(results) {}

void PlannedFiles::add(const std::string& folder, const fs::path& name, Maker make) {
  const bool is_reproducible = std::ranges::count(export_formats, folder) > 0;
  const auto [entry, is_new] =
      ledgers_.try_emplace(folder, root_of(request_), folder, is_reproducible ? results_ : nullptr);
  ExportLedger& ledger = entry->second;
  if (is_new) {
    require_free(request_, ledger.path(), ledger.owns(ledger.path()));
    for (const fs::path& file : files_below(root_of(request_) / folder)) {
      std::error_code ignored;
      if (io::is_abandoned(file)) fs::remove(file, ignored);
    }
  }
  const fs::path path = root_of(request_) / folder / name;
  require_free(request_, path, ledger.owns(path) || is_own_figure(path));
  if (!taken_.insert(lower_case(path.string())).second) {
    throw InputError("a set has the name of a figure, so two files would be " + path.string(),
                     "Draw its enrichment plot apart, with another `out`.");
  }
  files_.push_back({path, &ledger, std::move(make)});
}

std::vector<fs::path> PlannedFiles::write() {
  std::vector<fs::path> written;
  for (File& file : files_) {
    make_folder_for(file.path);
    const std::string bytes = file.make(file.path);
    file.make = nullptr;  // Frees what it holds.
    if (!is_plain_figure(file.path, bytes)) file.ledger->announce(file.path, bytes);
    io::write_file(file.path, bytes);
    written.push_back(file.path);
  }
  for (auto& [folder, ledger] : ledgers_) ledger.save();
  return written;
}

}  // namespace permsea::report

#include "report/export_ledger.hpp"

#include <dirent.h>
#include <fmt/format.h>
#include <sys/file.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <memory>
#include <set>
#include <sstream>

#include "io/atomic_file.hpp"
#include "io/hdf5/h5_integrity.hpp"
#include "report/exports.hpp"
#include "report/found_files.hpp"
#include "report/names.hpp"

namespace permsea::report {
namespace {

constexpr std::string_view ledger_heading = "# Written by permsea: file, bytes, CRC-32\n";

/// The lock ends when the folder is closed. Not every file system has locks.
std::unique_ptr<DIR, int (*)(DIR*)> lock_folder(const std::filesystem::path& path) {
  std::unique_ptr<DIR, int (*)(DIR*)> folder(opendir(path.c_str()), closedir);
  if (folder != nullptr) flock(dirfd(folder.get()), LOCK_EX);
  return folder;
}

}  // namespace

ExportLedger::ExportLedger(const std::filesystem::path& root, const std::string& format,
                           const io::ResultsFile* results)
    : folder_(root / format),
      has_ledger_(contents_of(path(), ledger_heading.size()) == ledger_heading) {
  if (has_ledger_) add_listed();
  if (results == nullptr) return;
  const auto folders = contrast_folders(*results);
  for (const io::StoredContrast& contrast : results->contrasts()) {
    try {
      add_reproducible(format, *results, contrast, folder_ / folders[contrast.index]);
    } catch (const InputError&) {
      continue;  // Damaged results prove nothing of this contrast's files.
    }
  }
}

std::filesystem::path ExportLedger::path() const { return folder_ / "permsea-checksums"; }

std::string ExportLedger::line_for(const std::filesystem::path& file, std::string_view text) const {
  return fmt::format("{}\t{}\t{:08x}", file.lexically_relative(folder_).string(), text.size(),
                     io::crc32_of(text));
}

// Only files that are found in the folder are looked up, so no line can point outside it.
void ExportLedger::add_listed() {
  std::map<std::string, std::set<std::string>> listed;
  std::istringstream ledger(contents_of(path()));
  for (std::string line; std::getline(ledger, line);)
    listed[line.substr(0, line.find('\t'))].insert(line);
  for (const std::filesystem::path& file : files_below(folder_)) {
    const auto entry = listed.find(file.lexically_relative(folder_).string());
    if (entry == listed.end()) continue;
    if (owns(file) && entry->second == std::set{lines_[file]}) continue;
    const std::string line = line_for(file, contents_of(file));
    if (entry->second.contains(line)) lines_[file] = line;
  }
}

void ExportLedger::add_reproducible(const std::string& format, const io::ResultsFile& results,
                                    const io::StoredContrast& contrast,
                                    const std::filesystem::path& folder) {
  const auto names = export_names(format, results, contrast);
  const auto is_unknown = [&](const std::string& name) {
    return !owns(folder / name) && !contents_of(folder / name, 1).empty();
  };
  // Version 0.1 left formulas as they were.
  for (const auto formulas : {io::Tsv::Formulas::defuse, io::Tsv::Formulas::keep}) {
    if (std::ranges::none_of(names, is_unknown)) return;
    const auto texts = export_texts(format, results, contrast, formulas);
    for (std::size_t i = 0; i < names.size(); ++i) {
      const std::filesystem::path file = folder / names[i];
      if (contents_of(file, texts[i].size() + 1) == texts[i]) add(file, texts[i]);
    }
  }
}

bool ExportLedger::owns(const std::filesystem::path& file) const {
  return file == path() ? has_ledger_ : lines_.contains(file);
}

std::vector<std::filesystem::path> ExportLedger::files() const {
  std::vector<std::filesystem::path> files;
  files.reserve(lines_.size() + 1);
  for (const auto& [file, line] : lines_) files.push_back(file);
  if (has_ledger_) files.push_back(path());
  return files;
}

void ExportLedger::add(const std::filesystem::path& file, std::string_view text) {
  lines_[file] = line_for(file, text);
}

void ExportLedger::announce(const std::filesystem::path& file, std::string_view text) {
  add(file, text);
  const auto lock = lock_folder(folder_);
  if (contents_of(path(), ledger_heading.size()) != ledger_heading)
    io::write_file(path(), ledger_heading);
  std::ofstream ledger(path(), std::ios::app | std::ios::binary);
  if (!(ledger << lines_[file] << '\n' << std::flush)) fail_to_write(path(), errno);
}

void ExportLedger::save() {
  if (lines_.empty()) return;
  const auto lock = lock_folder(folder_);
  if (contents_of(path(), ledger_heading.size()) == ledger_heading) add_listed();
  std::string text(ledger_heading);
  for (const auto& [file, line] : lines_) text.append(line).push_back('\n');
  io::write_file(path(), text);
}

}  // namespace permsea::report

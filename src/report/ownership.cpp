#include "report/ownership.hpp"

#include <algorithm>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "io/atomic_file.hpp"
#include "io/record/layout.hpp"
#include "report/export_ledger.hpp"
#include "report/exports.hpp"
#include "report/found_files.hpp"
#include "report/names.hpp"

namespace permsea::report {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view page_mark = R"(<meta name="generator" content="permsea">)";
constexpr std::string_view page_mark_of_0_1 =
    "<noscript><p>This report needs JavaScript. The same numbers are in results.tsv, beside it.";
constexpr std::string_view figure_start =
    R"(<svg xmlns="http://www.w3.org/2000/svg" width="620" height="462" viewBox="0 0 620 462" )"
    R"(font-family="Helvetica, Arial, sans-serif" font-size="12" fill="#1c2128">)";

// The set's name, from the bold lines at the top of a figure, with a space for each escaped sign.
std::string title_of(std::string_view svg) {
  std::string title;
  for (std::size_t at = 0; (at = svg.find(R"(<text x="310")", at)) != svg.npos; ++at) {
    const std::size_t open = svg.find('>', at);
    if (open == svg.npos || !svg.substr(0, open).ends_with(R"(font-weight="bold")")) continue;
    title += svg.substr(open + 1, svg.find('<', open) - open - 1);
  }
  for (std::size_t at = 0; (at = title.find('&')) != title.npos;) {
    title.replace(at, std::min(title.find(';', at), title.size()) - at + 1, 1, ' ');
  }
  return title;
}

std::unique_ptr<io::ResultsFile> results_in(const fs::path& folder) {
  if (contents_of(folder / io::results_name, 1).empty()) return nullptr;
  try {
    return std::make_unique<io::ResultsFile>(folder);
  } catch (const InputError&) {
    return nullptr;
  }
}

// Where the results are known, a copy in a folder that is no contrast's is the user's.
std::vector<fs::path> own_figures(const fs::path& folder, const io::ResultsFile* results) {
  const auto folders = results != nullptr ? contrast_folders(*results) : std::vector<std::string>();
  auto files = files_below(folder);
  std::erase_if(files, [&](const fs::path& file) {
    const std::string inner = file.lexically_relative(folder).parent_path();
    return (results != nullptr && std::ranges::count(folders, inner) == 0) || !is_own_figure(file);
  });
  return files;
}

void remove_file(const fs::path& file) {
  std::error_code error;
  fs::remove(file, error);
  if (error) fail_to_write(file, error.value());
}

void remove_below(const fs::path& folder, const std::vector<fs::path>& files,
                  const Spared& spared) {
  for (const fs::path& file : files) {
    if (spared(file)) continue;
    remove_file(file);
    for (const fs::path& holder : {file.parent_path(), folder}) {
      std::error_code not_empty;
      if (!fs::is_symlink(holder, not_empty)) fs::remove(holder, not_empty);
    }
  }
}

}  // namespace

bool is_own_report(const fs::path& file) {
  const std::string start = contents_of(file, 16384);
  return start.starts_with("<!doctype html>\n") &&
         (start.find(page_mark) != start.npos || start.find(page_mark_of_0_1) != start.npos);
}

bool is_plain_figure(const fs::path& file, std::string_view text) {
  if (file.extension() != ".svg" || !text.starts_with(figure_start)) return false;
  const std::string stem = file.stem();
  return stem.substr(0, stem.find("__")) == file_names(std::vector{title_of(text)}).front();
}

bool is_own_figure(const fs::path& file) {
  return contents_of(file, figure_start.size()) == figure_start &&
         is_plain_figure(file, contents_of(file));
}

void remove_derived(const fs::path& folder, const Spared& spared) {
  if (is_own_report(folder / io::report_name)) remove_file(folder / io::report_name);
  const auto has = [&](std::string_view name) {
    std::error_code error;
    return fs::is_directory(folder / name, error);
  };
  for (const char* const name : {figures_folder, workbook_format}) {
    remove_below(folder / name, ExportLedger(folder, name, nullptr).files(), spared);
  }
  if (!has(figures_folder) && std::ranges::none_of(export_formats, has)) return;
  const auto results = results_in(folder);
  remove_below(folder / figures_folder, own_figures(folder / figures_folder, results.get()),
               spared);
  for (const std::string_view format : export_formats) {
    remove_below(folder / format, ExportLedger(folder, std::string(format), results.get()).files(),
                 spared);
  }
}

}  // namespace permsea::report

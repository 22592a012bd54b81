#include "report/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/notices.hpp"
#include "core/text.hpp"
#include "io/atomic_file.hpp"
#include "io/record/layout.hpp"
#include "permsea/error.hpp"
#include "report/export_ledger.hpp"
#include "report/exports.hpp"
#include "report/figure.hpp"
#include "report/names.hpp"
#include "report/ownership.hpp"
#include "report/page.hpp"

namespace permsea::report {
namespace {

namespace fs = std::filesystem;

// The index of `name` in `names`.
std::size_t index_of(const std::string& name, const std::vector<std::string>& names,
                     const char* noun) {
  if (const auto found = std::ranges::find(names, name); found != names.end()) {
    return found - names.begin();
  }
  std::vector<std::string> near;
  const auto sought = lower_case(name);
  for (const auto& candidate : names) {
    if (lower_case(candidate).find(sought) != std::string::npos) near.push_back(candidate);
  }
  throw InputError(fmt::format("the results have no {} named \"{}\"", noun, name),
                   near.empty() ? "Their names include: " + examples(names)
                                : "Give the whole name, such as: " + examples(near));
}

std::vector<std::string> names_of(const std::vector<io::StoredContrast>& contrasts) {
  std::vector<std::string> names;
  names.reserve(contrasts.size());
  for (const auto& contrast : contrasts) names.push_back(contrast.name);
  return names;
}

std::vector<io::StoredContrast> chosen_contrasts(const io::ResultsFile& file,
                                                 const std::vector<std::string>& names) {
  if (names.empty()) return file.contrasts();
  const auto all = names_of(file.contrasts());
  std::vector<io::StoredContrast> chosen;
  std::set<std::size_t> seen;
  for (const auto& name : names) {
    const std::size_t index = index_of(name, all, "contrast");
    if (seen.insert(index).second) chosen.push_back(file.contrasts()[index]);
  }
  return chosen;
}

std::set<std::uint32_t> chosen_sets(const io::ResultsFile& file,
                                    const std::vector<std::string>& names,
                                    const std::vector<io::StoredContrast>& contrasts) {
  if (!names.empty()) file.require_full("a plot");
  std::set<std::uint32_t> chosen;
  for (const auto& name : names) {
    const std::uint32_t set = index_of(name, file.sets().names, "set");
    const bool tested = std::ranges::any_of(contrasts, [&](const io::StoredContrast& contrast) {
      return std::ranges::count(file.brief_rows(contrast), set, &io::StoredRow::set) > 0;
    });
    if (!tested) {
      throw InputError(fmt::format("set \"{}\" was not tested: the data have {} of it", name,
                                   counted(file.sets().members_of(set).size(), "gene")),
                       "Run the analysis with a --min-size and --max-size that admit it.");
    }
    chosen.insert(set);
  }
  return chosen;
}

// What a request writes, by path. Every path is checked before the first is written.
class Job {
 public:
  explicit Job(const ReportRequest& request)
      : request_(request),
        file_(request.folder),
        contrasts_(chosen_contrasts(file_, request.contrasts)),
        sets_(chosen_sets(file_, request.sets, contrasts_)),
        root_(request.out.empty() ? request.folder : request.out) {}

  std::vector<fs::path> run() && {
    if (!draws() && request_.exports.empty()) {
      const fs::path page = root_ / io::report_name;
      require_free(page, is_own_report);
      write(page, report_page(file_, contrasts_, request_.threads));
      return std::move(written_);
    }
    file_.require_full(draws() ? "a plot" : "an export");
    folders_ = contrast_folders(file_);
    set_stems_ = file_names(file_.sets().names);
    for (const auto& format : request_.exports) {
      ledgers_.try_emplace(format, root_, format, &file_);
    }
    for (const io::StoredContrast& contrast : contrasts_) check(contrast);
    for (const io::StoredContrast& contrast : contrasts_) {
      write_exports(contrast);
      if (draws()) write_figures(contrast);
    }
    for (const auto& [format, ledger] : ledgers_) ledger.save();
    return std::move(written_);
  }

 private:
  [[nodiscard]] bool draws() const { return !sets_.empty() || request_.top > 0; }

  [[nodiscard]] std::vector<io::StoredRow> drawn(const std::vector<io::StoredRow>& rows) const {
    std::vector<io::StoredRow> chosen;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (i < request_.top || sets_.contains(rows[i].set)) chosen.push_back(rows[i]);
    }
    return chosen;
  }

  [[nodiscard]] fs::path path_of(const std::string& kind, const io::StoredContrast& contrast,
                                 const std::string& name) const {
    return root_ / kind / folders_[contrast.index] / name;
  }

  [[nodiscard]] fs::path figure_path(const io::StoredContrast& contrast,
                                     const io::StoredRow& row) const {
    return path_of(figures_folder, contrast, set_stems_[row.set] + ".svg");
  }

  template <class IsOwn>
  void require_free(const fs::path& path, IsOwn is_own) const {
    std::error_code error;
    if (request_.overwrite || !fs::exists(fs::symlink_status(path, error)) || is_own(path)) return;
    throw InputError(
        fmt::format("{} is there already, and is not as permsea wrote it", path.string()),
        "Move it, choose another folder with --out, or pass --overwrite to replace it.");
  }

  void check(const io::StoredContrast& contrast) const {
    for (const auto& entry : ledgers_) {
      const auto is_own = [&](const fs::path& path) { return entry.second.owns(path); };
      require_free(entry.second.path(), is_own);
      for (const auto& name : export_names(entry.first, file_, contrast)) {
        require_free(path_of(entry.first, contrast, name), is_own);
      }
    }
    if (!draws()) return;
    for (const io::StoredRow& row : drawn(file_.brief_rows(contrast))) {
      require_free(figure_path(contrast, row), is_own_figure);
    }
  }

  void write(const fs::path& path, std::string_view text) {
    std::error_code error;
    fs::create_directories(path.parent_path(), error);
    if (error) io::fail_to_write(path, error.value());
    io::write_file(path, text);
    written_.push_back(path);
  }

  void write_exports(const io::StoredContrast& contrast) {
    for (auto& [format, ledger] : ledgers_) {
      const auto names = export_names(format, file_, contrast);
      const auto texts = export_texts(format, file_, contrast);
      for (std::size_t i = 0; i < names.size(); ++i) {
        write(path_of(format, contrast, names[i]), texts[i]);
        ledger.add(written_.back(), texts[i]);
      }
    }
  }

  void write_figures(const io::StoredContrast& contrast) {
    const io::Ranking ranking = file_.ranking(contrast);
    for (const io::StoredRow& row : drawn(file_.rows(contrast))) {
      write(figure_path(contrast, row), drawer_.draw(contrast, ranking, file_.sets(), row));
    }
  }

  const ReportRequest& request_;
  io::ResultsFile file_;
  std::vector<io::StoredContrast> contrasts_;
  std::set<std::uint32_t> sets_;
  fs::path root_;
  std::vector<std::string> folders_;
  std::vector<std::string> set_stems_;
  std::map<std::string, ExportLedger> ledgers_;  // By format.
  FigureDrawer drawer_;
  std::vector<fs::path> written_;
};

}  // namespace

void write_report(const fs::path& folder, unsigned threads) {
  ReportRequest request;
  request.threads = threads;
  request.folder = folder.string();
  request.overwrite = true;
  fulfil(request);
}

std::vector<fs::path> fulfil(const ReportRequest& request) { return Job(request).run(); }

}  // namespace permsea::report

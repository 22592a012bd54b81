#include "report/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/notices.hpp"
#include "core/text.hpp"
#include "io/atomic_file.hpp"
#include "io/record/layout.hpp"
#include "permsea/error.hpp"
#include "report/exports.hpp"
#include "report/figure.hpp"
#include "report/names.hpp"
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

// Writes files below one folder, and remembers them.
struct Destination {
  fs::path root;
  std::vector<fs::path> written;

  void write(const fs::path& name, std::string_view text) {
    const fs::path file = root / name;
    std::error_code error;
    fs::create_directories(file.parent_path(), error);
    if (error) io::fail_to_write(file, error.value());
    io::write_file(file, text);
    written.push_back(file);
  }
};

}  // namespace

void write_report(const fs::path& folder) {
  ReportRequest request;
  request.folder = folder.string();
  fulfil(request);
}

std::vector<fs::path> fulfil(const ReportRequest& request) {
  const io::ResultsFile file(request.folder);
  const auto contrasts = chosen_contrasts(file, request.contrasts);
  const auto sets = chosen_sets(file, request.sets, contrasts);
  Destination out{request.out.empty() ? request.folder : request.out, {}};
  const bool draw = !sets.empty() || request.top > 0;
  if (!draw && request.exports.empty()) {
    out.write(io::report_name, report_page(file, contrasts));
    return out.written;
  }

  const auto set_stems = file_names(file.sets().names);
  const auto contrast_stems = file_names(names_of(file.contrasts()));
  for (const io::StoredContrast& contrast : contrasts) {
    const fs::path own = contrast_stems.size() > 1 ? contrast_stems[contrast.index] : "";
    for (const auto& format : request.exports) {
      for (const auto& [name, text] :
           format == "broad" ? broad_files(file, contrast) : fgsea_files(file, contrast)) {
        out.write(format / own / name, text);
      }
    }
    if (!draw) continue;
    const io::Ranking ranking = file.ranking(contrast);
    const auto rows = file.rows(contrast);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (i >= request.top && !sets.contains(rows[i].set)) continue;
      out.write("figures" / own / (set_stems[rows[i].set] + ".svg"),
                enrichment_figure(contrast, ranking, file.sets(), rows[i]));
    }
  }
  return out.written;
}

}  // namespace permsea::report

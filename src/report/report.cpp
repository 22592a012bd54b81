#include "report/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "core/collect.hpp"
#include "core/notices.hpp"
#include "permsea/error.hpp"
#include "report/exports.hpp"
#include "report/figures/ranked_figures.hpp"
#include "report/names.hpp"
#include "report/page.hpp"
#include "report/ranked_view.hpp"
#include "report/workbook.hpp"

namespace permsea::report {
namespace {

namespace fs = std::filesystem;

constexpr const char* how_to_test =
    "Run the analysis with a `min_size` and `max_size` that admit it.";

std::vector<io::StoredContrast> chosen_contrasts(const ReportRequest& request,
                                                 const io::ResultsFile& file) {
  const auto names = collect(file.contrasts(), &io::StoredContrast::name);
  return collect(indices_of(request.contrasts, names, "contrast"),
                 [&](std::size_t index) { return file.contrasts()[index]; });
}

void plan_text_exports(const ReportRequest& request, const io::ResultsFile& file,
                       PlannedFiles& files) {
  const auto folders = contrast_folders(file);
  for (const io::StoredContrast& contrast : chosen_contrasts(request, file)) {
    for (const std::string_view format : export_formats) {
      if (std::ranges::count(request.exports, format) == 0) continue;
      // A contrast's files are made together, when the first is due.
      const auto texts = std::make_shared<std::vector<std::string>>();
      const auto names = export_names(format, file, contrast);
      for (std::size_t i = 0; i < names.size(); ++i) {
        files.add(std::string(format), fs::path(folders[contrast.index]) / names[i],
                  [&file, texts, format, contrast, i](const fs::path&) {
                    if (texts->empty()) *texts = export_texts(format, file, contrast);
                    return (*texts)[i];
                  });
      }
    }
  }
}

void refuse_embedding(const ReportRequest& request) {
  if (!asks_for(request, "embedding")) return;
  throw InputError("the figure \"embedding\" needs scores of cells, which this run lacks",
                   "Draw it from the folder of permsea score.");
}

}  // namespace

std::vector<fs::path> fulfil(const ReportRequest& request) {
  const io::ResultsFile file(request.folder);
  if (request.asks_for_page()) {
    const auto contrasts = chosen_contrasts(request, file);
    return {write_page(request, [&] { return report_page(file, contrasts, request.threads); })};
  }
  refuse_embedding(request);
  if (request.draws() && request.figures != std::vector<std::string>{"heatmap"}) {
    file.require_full("a plot");
  }
  if (!request.exports.empty()) file.require_full("an export");

  const RunView run = view_of(file);
  PlannedFiles files(request, &file);
  plan_text_exports(request, file, files);
  plan_workbook(request, run, files);
  if (!request.draws()) return files.write();

  SetCharts charts(request, run, files);
  RankedFigures ranked(request, file, charts);
  const auto untested = [&](std::uint32_t set) {
    return InputError(
        fmt::format("set \"{}\" was not tested: the data have {} of it", run.sets[set],
                    counted(file.sets().members_of(set).size(), "gene")),
        how_to_test);
  };
  charts.plan(untested, std::bind_front(&RankedFigures::plan, &ranked));
  return files.write();
}

std::vector<fs::path> fulfil(const ReportRequest& request, const RunView& run) {
  refuse_embedding(request);
  for (const char* const kind : {"enrichment", "curves", "ridge", "leading-edge", "course"}) {
    if (!asks_for(request, kind)) continue;
    throw InputError(
        fmt::format("the figure \"{}\" needs a ranked list, which this run lacks", kind),
        "Ask for `figure=dot`, bar, network or heatmap.");
  }
  for (const std::string& format : request.exports) {
    if (format == workbook_format) continue;
    throw InputError(fmt::format("`export={}` needs a ranked list, which this run lacks", format),
                     "Ask for `export=xlsx`.");
  }
  PlannedFiles files(request);
  plan_workbook(request, run, files);
  if (!request.draws()) return files.write();

  SetCharts charts(request, run, files);
  const auto untested = [&](std::uint32_t set) {
    return InputError(fmt::format("set \"{}\" was not tested", run.sets[set]), how_to_test);
  };
  charts.plan(untested, [](const auto&...) {});
  return files.write();
}

}  // namespace permsea::report

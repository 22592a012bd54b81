#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <cstdio>
#include <memory>

#include "cli/commands.hpp"
#include "core/text.hpp"
#include "io/overlap/identity.hpp"
#include "io/record/layout.hpp"
#include "report/figures/score_figure.hpp"
#include "report/overlap_outputs.hpp"
#include "report/score_outputs.hpp"

namespace permsea::cli {
namespace {

void require_a_figure(const report::ReportRequest& request,
                      const std::vector<CLI::Option*>& flags) {
  for (const CLI::Option* const flag : flags) {
    if (flag->count() == 0 || request.draws()) continue;
    throw InputError(flag->get_name() + " applies to figures, but none was asked for",
                     "Add --figure, --plot or --top.");
  }
}

std::vector<std::filesystem::path> carry_out(const report::ReportRequest& request) {
  const std::filesystem::path folder = request.folder;
  if (!exists(folder / io::results_name) && io::has_own_scores(folder)) {
    if (request.figures.empty()) return {report::rebuild_score_report(request)};
    return report::draw_scores(request);
  }
  return io::holds_overlaps(folder) ? report::fulfil_overlap(request) : report::fulfil(request);
}

}  // namespace

SerialCommand add_report(CLI::App& app) {
  auto request = std::make_shared<report::ReportRequest>();
  auto* command =
      app.add_subcommand("report", "Rebuild report.html, or write figures and exports, from a run");
  command->add_option("DIR", request->folder, "The folder that holds results.h5 or scores.h5ad")
      ->required();
  const auto repeatable = [&](const char* flag, std::vector<std::string>& values, const char* type,
                              const char* help) {
    return command->add_option(flag, values, help)->type_name(type)->allow_extra_args(false);
  };
  repeatable("--figure", request->figures, "KIND", "Draw this figure; repeatable")
      ->check(CLI::IsMember(
          {"dot", "bar", "ridge", "curves", "network", "heatmap", "leading-edge", "enrichment"}));
  repeatable("--plot", request->sets, "SET",
             "Draw this set; repeatable. Without --figure, its enrichment plot");
  command->add_option("--top", request->top, "Draw the N best sets of each contrast")
      ->type_name("N")
      ->check(CLI::Range(1, 1000000).description(""));
  repeatable("--export", request->exports, "FORMAT", "Write another program's tables; repeatable")
      ->check(CLI::IsMember({"broad", "fgsea", "xlsx"}));
  repeatable("--contrast", request->contrasts, "NAME", "Only this contrast; repeatable");
  command->add_option("--out", request->out, "Write here instead of in the run's folder")
      ->type_name("DIR");
  command->add_flag("--overwrite", request->overwrite,
                    "Replace even files that permsea did not write");

  report::FigureStyle& style = request->style;
  const auto number = [&](const char* flag, auto& value, const char* type, double least,
                          double most, const char* help) {
    const auto check = [=](const std::string& text) {
      double given = 0;
      const bool fits = read_number(text, given) && given >= least && given <= most;
      return fits ? "" : fmt::format("{} is not a number from {} to {}", quote(text), least, most);
    };
    return command->add_option(flag, value, help)->type_name(type)->check(check);
  };
  const std::vector figure_flags = {
      repeatable("--collection", request->collections, "NAME",
                 "Choose the best sets from this collection only; repeatable"),
      repeatable("--format", request->formats, "TYPE",
                 "The kind of file, svg unless told; repeatable")
          ->check(CLI::IsMember({"svg", "pdf", "png"})),
      number("--width", style.width, "MM", 30, 2000, "Width in millimetres"),
      number("--height", style.height, "MM", 30, 2000, "Height in millimetres"),
      number("--font-size", style.font_size, "PT", 4, 48, "Size of the text in points")
          ->capture_default_str(),
      number("--dpi", style.dpi, "N", 30, 2400, "Resolution of a PNG")->capture_default_str(),
      command->add_option("--positive", style.positive, "What to call the side of positive scores")
          ->type_name("TEXT"),
      command->add_option("--negative", style.negative, "What to call the side of negative scores")
          ->type_name("TEXT"),
      command->add_flag("--tidy-names", style.tidy_names,
                        "Write HALLMARK_DNA_REPAIR as DNA repair")};
  for (CLI::Option* const flag : figure_flags) flag->group("Figures");

  request->tell = [](const std::string& text) {
    std::fputs(("note: " + printable(text) + "\n").c_str(), stderr);
  };
  return {command, [request, figure_flags] {
            require_a_figure(*request, figure_flags);
            for (const auto& file : carry_out(*request)) std::puts(file.c_str());
          }};
}

}  // namespace permsea::cli

#include <CLI/CLI.hpp>
#include <cstdio>
#include <memory>

#include "cli/commands.hpp"
#include "io/record/layout.hpp"
#include "report/score_outputs.hpp"

namespace permsea::cli {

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
  repeatable("--plot", request->sets, "SET", "Draw this set's enrichment plot as SVG; repeatable");
  command->add_option("--top", request->top, "Draw the N best sets of each contrast")
      ->type_name("N")
      ->check(CLI::Range(1, 1000000).description(""));
  repeatable("--export", request->exports, "FORMAT", "Write another program's tables; repeatable")
      ->check(CLI::IsMember({"broad", "fgsea"}));
  repeatable("--contrast", request->contrasts, "NAME", "Only this contrast; repeatable");
  command->add_option("--out", request->out, "Write here instead of in the run's folder")
      ->type_name("DIR");
  command->add_flag("--overwrite", request->overwrite,
                    "Replace even files that permsea did not write");
  return {command, [request] {
            const std::filesystem::path folder = request->folder;
            if (!exists(folder / io::results_name) && io::has_own_scores(folder))
              return void(std::puts(report::rebuild_score_report(*request).c_str()));
            for (const auto& file : report::fulfil(*request)) std::puts(file.c_str());
          }};
}

}  // namespace permsea::cli

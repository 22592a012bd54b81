#include <CLI/CLI.hpp>
#include <cstdio>
#include <memory>

#include "analyses/analysis.hpp"
#include "cli/commands.hpp"
#include "core/text.hpp"

namespace permsea::cli {

SerialCommand add_report(CLI::App& app) {
  auto request = std::make_shared<report::ReportRequest>();
  auto* command =
      app.add_subcommand("report", "Rebuild report.html, or write figures and exports, from a run");
  command->add_option("DIR", request->folder, "The folder that holds results.h5 or scores.h5ad")
      ->required();
  add_flags(*command, report::options_of(*request));
  request->tell = [](const std::string& text) {
    std::fputs(("note: " + printable(with_flags(text)) + "\n").c_str(), stderr);
  };
  return {command, [request] {
            report::require_valid(*request);
            for (const auto& file : analyses::analysis_in(request->folder).report(*request))
              std::puts(file.c_str());
          }};
}

}  // namespace permsea::cli

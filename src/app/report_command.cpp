#include <CLI/CLI.hpp>
#include <memory>

#include "app/commands.hpp"
#include "output/report.hpp"

namespace permsea::app {

SerialCommand add_report(CLI::App& app) {
  auto folder = std::make_shared<std::string>();
  auto* command = app.add_subcommand("report", "Plots and exports from a finished run");
  command->add_option("DIR", *folder, "The folder that holds results.h5")->required();
  return {command, [folder] { output::write_report(*folder); }};
}

}  // namespace permsea::app

#include <CLI/CLI.hpp>
#include <memory>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "download/providers.hpp"

namespace permsea::cli {

SerialCommand add_download(CLI::App& app) {
  auto request = std::make_shared<download::Request>();
  auto* command =
      app.add_subcommand("download", "Get gene sets and maps of identifiers, for --sets NAME");
  command->add_option("NAME", request->names, "Collections, or ids for only the maps")
      ->required()
      ->check(CLI::IsMember(download::all_names()));
  OptionTable table = download::options_of(*request);
  add_flags(*command, table);
  return {command, [request] {
            download::fulfil(*request, [](const std::string& line) { print(line + '\n'); });
          }};
}

}  // namespace permsea::cli

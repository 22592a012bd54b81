#include <CLI/CLI.hpp>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <memory>

#include "cli/commands.hpp"
#include "cli/synthetic.hpp"
#include "core/limits.hpp"
#include "core/platform.hpp"
#include "io/atomic_file.hpp"
#include "permsea/error.hpp"

namespace permsea::cli {
namespace {

struct Generation {
  Recipe recipe;
  std::string out;
};

void generate(const Generation& request) {
  const auto files = synthetic_files(request.recipe, platform::allowed_cores().size());
  std::error_code failure;
  std::filesystem::create_directories(request.out, failure);
  if (failure) {
    throw InputError(request.out + ": cannot create the folder: " + failure.message(),
                     "Choose another --out.");
  }
  for (const SyntheticFile& content : files) {
    io::AtomicFile file(std::filesystem::path(request.out) / content.name);
    content.write([&](std::string_view piece) { file.append(piece); });
    file.commit();
    std::puts(file.target().c_str());
  }
}

}  // namespace

SerialCommand add_generate(CLI::App& app) {
  auto request = std::make_shared<Generation>();
  Recipe& recipe = request->recipe;
  auto* command =
      app.add_subcommand("generate", "Write synthetic inputs of any size, with planted signal");
  const auto count = [&](const char* flag, std::uint32_t& value, std::size_t least,
                         const Limit& limit, const char* help) {
    command->add_option(flag, value, help)
        ->type_name("N")
        ->capture_default_str()
        ->check(CLI::Range(least, limit.most).description(""));
  };
  const auto number = [&](const char* flag, double& value, double most, const char* help) {
    const auto in_range = [most](const std::string& text) {
      const double given = std::strtod(text.c_str(), nullptr);
      return given >= 0 && given <= most
                 ? std::string()
                 : text + " is not from 0 to " + std::to_string(static_cast<int>(most));
    };
    command->add_option(flag, value, help)->type_name("X")->capture_default_str()->check(in_range);
  };
  command
      ->add_option("--out", request->out,
                   "Folder for the files; any of the same names are replaced")
      ->type_name("DIR")
      ->required();
  command->add_option("--seed", recipe.seed, "The same seed and flags give the same bytes")
      ->type_name("N")
      ->capture_default_str();
  count("--genes", recipe.genes, 2, limits::genes, "Genes");
  count("--sets", recipe.sets, 1, limits::sets, "Gene sets");
  count("--samples", recipe.samples, 0, limits::columns,
        "Samples, half in each class; 0 writes no expression");
  count("--lists", recipe.lists, 0, limits::columns, "Also write ranks.tsv, with N score columns");
  count("--donors", recipe.donors, 0, limits::columns,
        "Also write counts.csv and samples.csv: a control and a treated sample from each of N");
  count("--min-size", recipe.min_size, 1, limits::genes, "Genes in the smallest set");
  count("--max-size", recipe.max_size, 1, limits::genes, "Genes in the largest set");
  count("--planted", recipe.planted, 0, limits::sets,
        "Sets with signal, up and down in turn; 0 for none");
  number("--effect", recipe.effect, 100, "Shift of a planted set's genes, in standard deviations");
  number("--correlation", recipe.correlation, 1,
         "Share of a gene's variance that it has in common with its sets");
  number("--missing", recipe.missing, 1, "Share of values that are NA");
  number("--ties", recipe.ties, 1, "Share of values that are rounded to a half");
  return {command, [request] { generate(*request); }};
}

}  // namespace permsea::cli

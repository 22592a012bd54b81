// The flags that name the input files and say how to read them.
#include <CLI/CLI.hpp>

#include "cli/commands.hpp"
#include "cli/numbers.hpp"

namespace permsea::cli {

void add_input_flags(CLI::App& command, Mode mode, io::InputOptions& input, Options& options) {
  const auto add = [&](const char* flag, auto& value, const char* type, const char* help) {
    return command.add_option(flag, value, help)->type_name(type)->group("Input");
  };
  const bool preranked = mode == Mode::preranked;
  if (preranked) {
    add("--ranks", input.ranks, "FILE",
        "Genes with scores: RNK, a DESeq2, limma, edgeR or Seurat table, or genes in order. "
        "Repeatable")
        ->required();
  } else {
    add("--expression", input.expression, "FILE",
        "Genes by samples: GCT, RES, a plain table or AnnData .h5ad")
        ->required();
    add("--classes", input.classes, "FILE",
        "CLS or a sample sheet; not needed if the expression file describes its samples");
  }
  add("--sets", input.sets, "FILE",
      "Gene sets: GMT, GMX, GRP, JSON or a table of set and gene. Repeatable")
      ->required();
  if (preranked) {
    add("--score-column", input.score_column, "NAME",
        "Column of scores, by name or position (default: stat, t, else the log fold change)");
    add("--score", input.score, "KIND",
        "The column as it is, or the fold change's sign times -log10 p")
        ->check(CLI::IsMember({"column", "signed-p"}))
        ->default_str("column");
    command
        .add_flag("--all-columns", input.all_columns,
                  "Test every numeric column as a list of its own")
        ->group("Input");
  } else {
    add("--class-column", options.class_column, "NAME",
        "Column of classes or numbers in the sample sheet, or profile of a numeric CLS");
    add("--contrast", options.contrasts, "A:B",
        "Classes to compare; B may be rest. Repeatable (default: the two classes, or each against "
        "the rest)");
    add("--blocks", options.blocks, "NAME",
        "Column of pairs or batches; labels are shuffled only within them");
  }
  add("--id-column", input.id_column, "NAME",
      "Column of genes, by name or position (default: detected)");
  add("--chip", input.chip, "FILE", "Map from probes or other identifiers to genes");
  const CLI::IsMember is_merge(std::vector<std::string>(merge_names.begin(), merge_names.end()));
  const auto add_rule = [&](const char* flag, std::optional<Merge>& rule, const char* help) {
    const auto parse = [flag, &rule](const std::string& text) {
      rule = Merge(parse_choice(flag, text, merge_names));
    };
    return command.add_option_function<std::string>(flag, parse, help)
        ->type_name("RULE")
        ->group("Input");
  };
  add_rule("--collapse", options.collapse, "How to merge the probes of one gene")
      ->check(is_merge)
      ->default_str(preranked ? "absmax" : "max");
  add_rule("--duplicates", options.duplicates,
           "How to merge rows with the same identifier (default: as --collapse)")
      ->check(is_merge);
}

}  // namespace permsea::cli

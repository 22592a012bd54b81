// The flags that name the input files and say how to read them.
#include <CLI/CLI.hpp>

#include "app/commands.hpp"
#include "study/gene_rows.hpp"

namespace permsea::app {

void add_input_flags(CLI::App& command, Mode mode, InputOptions& input) {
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
    add("--class-column", input.class_column, "NAME",
        "Column of classes or numbers in the sample sheet, or profile of a numeric CLS");
    add("--contrast", input.contrasts, "A:B",
        "Classes to compare; B may be rest. Repeatable (default: the two classes, or each against "
        "the rest)");
    add("--blocks", input.blocks, "NAME",
        "Column of pairs or batches; labels are shuffled only within them");
  }
  add("--id-column", input.id_column, "NAME",
      "Column of genes, by name or position (default: detected)");
  add("--chip", input.chip, "FILE", "Map from probes or other identifiers to genes");
  const CLI::IsMember is_merge(
      std::vector<std::string>(study::merge_names.begin(), study::merge_names.end()));
  add("--collapse", input.collapse, "RULE", "How to merge the probes of one gene")
      ->check(is_merge)
      ->default_str(preranked ? "absmax" : "max");
  add("--duplicates", input.duplicates, "RULE",
      "How to merge rows with the same identifier (default: as --collapse)")
      ->check(is_merge);
}

}  // namespace permsea::app

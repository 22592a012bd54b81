// The flags that name the input files and say how to read them.
#include <CLI/CLI.hpp>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/commands.hpp"
#include "cli/numbers.hpp"

namespace permsea::cli {

namespace {

/// Declares flags in the help group "Input".
class InputFlags {
 public:
  explicit InputFlags(CLI::App& command) : command_(command) {}

  template <typename Value>
  CLI::Option* add(const char* flag, Value& value, const char* type, const char* help) {
    return command_.add_option(flag, value, help)->type_name(type)->group("Input");
  }

  /// One value each time that it is given.
  CLI::Option* repeatable(const char* flag, std::vector<std::string>& values, const char* type,
                          const char* help) {
    return add(flag, values, type, help)->allow_extra_args(false);
  }

  CLI::Option* word(const char* flag, std::string& value, const std::vector<std::string>& words,
                    const char* help) {
    return add(flag, value, "KIND", help)->check(CLI::IsMember(words));
  }

  void number(const char* flag, std::optional<double>& value, const char* type, double most,
              const char* help) {
    const auto parse = [flag, most, &value](const std::string& text) {
      value = parse_number(flag, text, 0, most);
    };
    command_.add_option_function<std::string>(flag, parse, help)->type_name(type)->group("Input");
  }

  void toggle(const char* flag, bool& value, const char* help) {
    command_.add_flag(flag, value, help)->group("Input");
  }

  /// `names` spells the enumerators of Enum, and `value` is an Enum or an optional one.
  template <typename Enum, typename Value>
  CLI::Option* choice(const char* flag, Value& value, std::span<const std::string_view> names,
                      const char* type, const char* help) {
    const auto parse = [flag, names, &value](const std::string& text) {
      value = Enum(parse_choice(flag, text, names));
    };
    return command_.add_option_function<std::string>(flag, parse, help)
        ->type_name(type)
        ->check(CLI::IsMember(std::vector<std::string>(names.begin(), names.end())))
        ->group("Input");
  }

 private:
  CLI::App& command_;
};

void add_sets(InputFlags& flags, io::InputOptions& input) {
  flags
      .add("--sets", input.sets, "FILE",
           "Gene sets: GMT, GMX, GRP, JSON, GAF or a table of set and gene. Repeatable")
      ->required();
}

void add_files(InputFlags& flags, Mode mode, io::InputOptions& input) {
  if (mode == Mode::preranked) {
    flags
        .add("--ranks", input.ranks, "FILE",
             "Genes with scores: RNK, a DESeq2, limma, edgeR or Seurat table, or genes in order; "
             "or many lists, as AnnData or GCTX. Repeatable")
        ->required();
  } else {
    flags
        .add("--expression", input.expression, "FILE",
             "Genes by samples: GCT, RES, a plain table, a GEO series matrix or AnnData .h5ad")
        ->required();
  }
  if (mode == Mode::phenotype) {
    flags.add("--classes", input.classes, "FILE",
              "CLS or a sample sheet; not needed if the expression file describes its samples");
  }
  if (mode == Mode::model) {
    flags.add("--samples", input.classes, "FILE",
              "Sample sheet; not needed if the expression file describes its samples, or with "
              "--design-matrix");
  }
  add_sets(flags, input);
}

void add_scores(InputFlags& flags, io::InputOptions& input) {
  flags.add("--score-column", input.score_column, "NAME",
            "Column of scores, by name or position (default: a signed statistic, else the signed z "
            "of the p-value, else the log fold change)");
  flags
      .word("--score", input.score, {"column", "signed-p", "signed-z", "signed-root"},
            "The column as it is, or the fold change's sign times -log10 p, the z of p, or the "
            "square root of F or LR")
      ->default_str("column");
  flags.toggle("--all-columns", input.all_columns,
               "Test every numeric column as a list of its own");
  flags.add("--layer", input.layer, "NAME", "Layer of an AnnData file to read (default: X)");
  flags.repeatable("--list-column", input.list_columns, "NAME",
                   "Column whose values part the table into lists, or none. Repeatable (default: "
                   "those across which genes repeat)");
}

void add_set_layout(InputFlags& flags, io::InputOptions& input) {
  flags.word("--set-format", input.set_format, {"gmt", "gmx", "grp", "table"},
             "Layout of the gene sets (default: by their content)");
  flags.repeatable("--set-column", input.set_columns, "NAME",
                   "Column of set names in a table of sets. Repeatable (default: detected)");
  flags.add("--member-column", input.member_column, "NAME",
            "Column of genes in a table of sets (default: the best match to the data)");
  flags.word("--set-descriptions", input.set_descriptions, {"yes", "no"},
             "Whether a description follows each name in GMT or GMX (default: yes, unless genes "
             "stand there)");
}

void add_classes(InputFlags& flags, Options& options) {
  flags.add("--class-column", options.class_column, "NAME",
            "Column of classes or numbers in the sample sheet, or profile of a numeric CLS");
  flags.add(
      "--contrast", options.contrasts, "A:B",
      "Classes to compare; B may be rest. Repeatable (default: the two classes, or each against "
      "the rest)");
  flags.add("--blocks", options.blocks, "NAME",
            "Column of pairs or batches; labels are shuffled only within them");
}

void add_design(InputFlags& flags, io::InputOptions& input, Options& options) {
  CLI::Option* const formula =
      flags.add("--design", options.design, "FORMULA",
                "The model in R's notation, such as '~ donor + condition'");
  flags
      .add("--design-matrix", input.design_matrix, "FILE",
           "A table of samples by coefficients, in place of --design")
      ->excludes(formula);
  flags
      .add("--contrast", options.contrasts, "WHAT",
           "column:A:B, a numeric column, or a combination of named coefficients. Repeatable "
           "(default: the last term)")
      ->allow_extra_args(false);
  flags.choice<Values>("--values", options.values, values_names, "KIND",
                       "What the expression values are (default: told from their distribution)");
  flags.add("--split", options.split, "COLUMN",
            "Fit a model for each value of this column, such as each cell type");
}

void add_matrix(InputFlags& flags, io::InputOptions& input) {
  flags
      .repeatable("--sample-columns", input.sample_columns, "NAMES",
                  "Columns that are samples, parted by commas; * stands for any text (default: "
                  "those in the sample sheet)")
      ->delimiter(',');
  flags.add("--sample-id-column", input.sample_id_column, "NAME",
            "Column of sample names in the sheet (default: the best match to the matrix)");
  flags.word("--samples-in", input.samples_in, {"columns", "rows"},
             "Which way up a plain table is (default: by where the genes are)");
  flags.add("--layer", input.layer, "NAME", "Layer of an AnnData file to read (default: X)");
}

void add_pseudobulk(InputFlags& flags, io::InputOptions& input) {
  flags.add("--pseudobulk", input.pseudobulk, "COLUMN",
            "Sum the cells of an AnnData file by this column of obs, which names their sample");
}

void add_matching(InputFlags& flags, io::InputOptions& input, Options& options) {
  flags.add("--id-column", input.id_column, "NAME",
            "Column of genes, by name or position (default: the best match to the sets)");
  flags.add("--chip", input.chip, "FILE", "Map from probes or other identifiers to genes");
  flags.add("--chip-column", input.chip_column, "NAME",
            "Column of genes in the chip (default: the best match to the sets)");
  flags
      .choice<Match>("--match", options.match, match_rule_names, "RULE",
                     "Whether identifiers may differ in letter case or a version suffix")
      ->default_str("loose");
  flags.word("--joined-names", input.joined_names, {"split", "keep", "drop"},
             "What to do with cells such as A///B or A;B (default: split if a part matches)");
}

void add_identifiers(InputFlags& flags, Mode mode, io::InputOptions& input, Options& options) {
  add_matching(flags, input, options);
  flags
      .choice<Merge>("--collapse", options.collapse, merge_names, "RULE",
                     mode == Mode::model
                         ? "How to merge the probes of one gene (default: sum for counts, else max)"
                         : "How to merge the probes of one gene")
      ->default_str(mode == Mode::model       ? ""
                    : mode == Mode::preranked ? "absmax"
                                              : "max");
  flags.choice<Merge>("--duplicates", options.duplicates, merge_names, "RULE",
                      "How to merge rows with the same identifier (default: as --collapse)");
}

void add_text(InputFlags& flags, io::InputOptions& input) {
  flags.repeatable("--sheet", input.sheets, "NAME",
                   "Sheet of an Excel workbook; as in sets=NAME, for the file of one flag. "
                   "Repeatable (default: the only one)");
  flags.word("--hash-rows", input.hash_rows, {"data", "comments"},
             "What rows that start with # are, if they have the shape of the others (default: by "
             "their names)");
  flags.add("--encoding", input.encoding, "NAME",
            "Encoding of the text files, as iconv names it (default: by the byte-order mark, else "
            "UTF-8, else Windows-1252)");
}

}  // namespace

void add_input_flags(CLI::App& command, Mode mode, io::InputOptions& input, Options& options) {
  InputFlags flags(command);
  add_files(flags, mode, input);
  if (mode == Mode::preranked) add_scores(flags, input);
  if (mode == Mode::phenotype) add_classes(flags, options);
  if (mode == Mode::model) add_design(flags, input, options);
  if (mode != Mode::preranked) add_matrix(flags, input);
  if (mode != Mode::preranked) add_pseudobulk(flags, input);
  add_identifiers(flags, mode, input, options);
  add_set_layout(flags, input);
  add_text(flags, input);
}

void add_score_input_flags(CLI::App& command, io::InputOptions& input, Options& options) {
  InputFlags flags(command);
  flags
      .add("--expression", input.expression, "PATH",
           "Counts or normalised values: AnnData .h5ad, 10x's .h5, a Matrix Market folder, or any "
           "matrix that phenotype takes")
      ->required();
  add_sets(flags, input);
  flags.add("--samples,--classes", input.classes, "FILE",
            "Sheet of the cells or samples, if the expression file lacks the column for --group");
  flags.choice<Values>(
      "--values", options.values, values_names, "KIND",
      "What the expression values are; either word lets values that look scaled be ranked");
  add_matrix(flags, input);
  add_identifiers(flags, Mode::phenotype, input, options);
  add_set_layout(flags, input);
  add_text(flags, input);
}

void add_overlap_input_flags(CLI::App& command, io::ListInputs& lists, io::InputOptions& input,
                             Options& options) {
  InputFlags flags(command);
  flags
      .add("--genes", lists.genes, "FILE",
           "The chosen genes: a list, a list in each column, or a table of results or of each "
           "cluster's markers. Repeatable")
      ->required();
  flags
      .add("--background", lists.background, "FILE",
           "Every gene that could have been chosen: a list, a table of results, a matrix or "
           "AnnData .h5ad")
      ->required();
  add_sets(flags, input);
  flags.number("--max-padj", lists.max_padj, "P", 1,
               "Take only the rows of --genes whose adjusted p-value is at most P");
  flags.number("--min-logfc", lists.min_logfc, "X", 1e9,
               "Take only those whose log fold change is at least X from 0");
  flags.word("--direction", lists.direction, {"up", "down"},
             "Take only those whose log fold change is above 0, or below it");
  flags.toggle("--all-columns", input.all_columns,
               "Test every column of --genes as a list of its own, named by its first row");
  flags.repeatable("--list-column", input.list_columns, "NAME",
                   "Column whose values part the table into lists, or none. Repeatable (default: "
                   "one headed cluster, group or the like)");
  flags.add("--background-column", lists.background_column, "NAME",
            "Column of genes in the background, by name or position (default: the best match to "
            "the sets)");
  flags.toggle("--drop-untested", lists.drop_untested,
               "Leave out of the background the rows with no adjusted p-value, or only zeros");
  flags.add("--layer", input.layer, "NAME", "Layer of an AnnData file to read (default: X)");
  add_matching(flags, input, options);
  command.get_option("--id-column")
      ->description(
          "Column of genes in --genes, by name or position (default: the best match to the "
          "background)");
  add_set_layout(flags, input);
  add_text(flags, input);
}

}  // namespace permsea::cli

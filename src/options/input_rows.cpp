// The options that name the input files and say how to read them.
#include "core/notices.hpp"
#include "options/request.hpp"

namespace permsea {
namespace {

using Effect = Option::Effect;

/// A file counts towards a run's identity by its checksum, and not by its name.
Option& add_file(OptionTable& table, const char* name, std::string& path, const char* help) {
  Option& row = table.text(name, "FILE", path, help);
  row.effect = Effect::none;
  return row;
}

void add_required_files(OptionTable& table, const char* name, Option::Texts& paths,
                        const char* help) {
  Option& row = table.texts(name, "FILE", paths, help);
  row.effect = Effect::none;
  row.arity = Option::Arity::several;
  row.is_required = true;
}

void add_sets(OptionTable& table, InputOptions& input) {
  add_required_files(table, "sets", input.sets,
                     "Gene sets: GMT, GMX, GRP, JSON, GAF or a table of set and gene. Repeatable");
}

void add_expression(OptionTable& table, InputOptions& input) {
  add_required_files(
      table, "expression", input.expression,
      "Genes by samples: GCT, RES, a plain table, a GEO series matrix, a folder of salmon, "
      "kallisto or RSEM results, or one or more AnnData");
}

void add_matrix_layout(OptionTable& table, InputOptions& input) {
  table
      .texts("sample-columns", "NAMES", input.sample_columns,
             "Columns that are samples, parted by commas; * stands for any text (default: those in "
             "the sample sheet)")
      .is_parted_by_commas = true;
  table.text("sample-id-column", "NAME", input.sample_id_column,
             "Column of sample names in the sheet (default: the best match to the matrix)");
  table.word("samples-in", input.samples_in, {"columns", "rows"},
             "Which way up a plain table is (default: by where the genes are)");
}

void add_counts(OptionTable& table, InputOptions& input, Options& options) {
  table.text("pseudobulk", "COLUMN", input.pseudobulk,
             "Sum cells, or technical replicates, by this column, which names their sample");
  table.count("min-cells", options.min_cells, 1, UINT32_MAX,
              "Leave out a sum of fewer cells [default: 10, or 1 for replicates]");
  table.number("min-count", "N", options.min_count, 0, 1e9,
               "Reads that a gene needs in enough samples to be tested");
}

void add_preranked(OptionTable& table, InputOptions& input) {
  add_required_files(table, "ranks", input.ranks,
                     "Genes with scores: RNK, a DESeq2, limma, edgeR or Seurat table, or genes in "
                     "order; or many lists, as AnnData or GCTX. Repeatable");
  add_sets(table, input);
  table.text("score-column", "NAME", input.score_column,
             "Column of scores, by name or position (default: a signed statistic, else the signed "
             "z of the p-value, else the log fold change)");
  table.word("score", input.score, {"column", "signed-p", "signed-z", "signed-root"},
             "The column as it is, or the fold change's sign times -log10 p, the z of p, or the "
             "square root of F or LR");
  table.toggle("all-columns", input.all_columns, "Test every numeric column as a list of its own");
  table.texts("list-column", "NAME", input.list_columns,
              "Column whose values part the table into lists, or none. Repeatable (default: those "
              "across which genes repeat)");
}

void add_phenotype(OptionTable& table, InputOptions& input, Options& options) {
  add_expression(table, input);
  add_file(table, "classes", input.classes,
           "CLS or a sample sheet; not needed if the expression file describes its samples");
  add_sets(table, input);
  table.text("class-column", "NAME", options.class_column,
             "Column of classes or numbers in the sample sheet, or profile of a numeric CLS");
  table
      .texts("contrast", "A:B", options.contrasts,
             "Classes to compare; B may be rest. Repeatable (default: the two classes, or each "
             "against the rest)")
      .arity = Option::Arity::several;
  table.text("blocks", "NAME", options.blocks,
             "Column of pairs or batches; labels are shuffled only within them");
  table.choice<Values>("values", options.values, values_names,
                       "counts are normalised, and log leaves any values as they are (default: "
                       "told from their distribution)");
  add_matrix_layout(table, input);
  add_counts(table, input, options);
}

void add_model(OptionTable& table, InputOptions& input, Options& options) {
  add_expression(table, input);
  add_file(table, "samples", input.classes,
           "Sample sheet; not needed if the expression file describes its samples, or with "
           "--design-matrix");
  add_sets(table, input);
  table.text(
      "design", "FORMULA", options.design,
      "The model in R's notation, such as '~ donor + condition' or '~ group + (1 | person)'");
  add_file(table, "design-matrix", input.design_matrix,
           "A table of samples by coefficients, in place of --design");
  table.texts("contrast", "WHAT", options.contrasts,
              "column:A:B, a column, any(term) or a combination of coefficients; @column=level "
              "compares within that level. Repeatable (default: the last term)");
  table.texts("reference", "COLUMN=LEVEL", options.references,
              "The level that the others are compared with. Repeatable (default: a plain control, "
              "else the first)");
  table.choice<Values>("values", options.values, values_names,
                       "What the expression values are (default: told from their distribution)");
  table.text("split", "COLUMN", options.split,
             "Fit a model for each value of this column, such as each cell type");
  add_matrix_layout(table, input);
  add_counts(table, input, options);
}

void add_score(OptionTable& table, InputOptions& input, ScoreOptions& options) {
  add_required_files(
      table, "expression", input.expression,
      "Counts or normalised values: one or more AnnData, 10x's .h5, a Matrix Market folder, or any "
      "matrix that phenotype takes");
  add_sets(table, input);
  add_file(table, "samples", input.classes,
           "Sheet of the cells or samples, if the expression file lacks the column for --group")
      .alias = "classes";
  table
      .choice<Values>(
          "values", options.values, values_names,
          "What the expression values are; either word lets values that look scaled be ranked")
      .effect = Effect::none;
  add_matrix_layout(table, input);
}

void add_perturb(OptionTable& table, InputOptions& input, Options& options) {
  add_required_files(table, "expression", input.expression,
                     "The cells' counts or log values, in any format that score takes");
  table
      .text("perturbation", "COLUMN", input.perturbation,
            "Column that says what was done to each cell")
      .is_required = true;
  table.texts("control", "LABEL", input.controls, "Its value for the control cells. Repeatable")
      .is_required = true;
  add_sets(table, input);
  table.text("batch", "COLUMN", input.batch,
             "Compare each cell with the controls of its own lane or batch");
  table.text("guide", "COLUMN", input.guide,
             "Test each control guide too, as a check of the screen");
  table.text("split", "COLUMN", options.split,
             "Test each value of this column apart, such as each cell line");
  add_file(table, "samples", input.classes,
           "Sheet of the cells, if the expression file lacks those columns");
  table.count("min-cells", options.min_cells, 1, UINT32_MAX,
              "Skip a perturbation with fewer cells [default: 10]");
  table.choice<Values>("values", options.values, values_names,
                       "What the expression values are (default: told from their distribution)");
  add_matrix_layout(table, input);
}

void add_overlap(OptionTable& table, InputOptions& input, ListInputs& lists) {
  add_required_files(table, "genes", lists.genes,
                     "The chosen genes: a list, a list in each column, or a table of results or of "
                     "each cluster's markers. Repeatable");
  add_file(table, "background", lists.background,
           "Every gene that could have been chosen: a list, a table of results, a matrix or "
           "AnnData .h5ad")
      .is_required = true;
  add_sets(table, input);
  table.number("max-padj", "P", lists.max_padj, 0, 1,
               "Take only the rows of --genes whose adjusted p-value is at most P");
  table.number("min-logfc", "X", lists.min_logfc, 0, 1e9,
               "Take only those whose log fold change is at least X from 0");
  table.word("direction", lists.direction, {"up", "down"},
             "Take only those whose log fold change is above 0, or below it");
  table.toggle("all-columns", input.all_columns,
               "Test every column of --genes as a list of its own, named by its first row");
  table.texts("list-column", "NAME", input.list_columns,
              "Column whose values part the table into lists, or none. Repeatable (default: one "
              "headed cluster, group or the like)");
  table.text("background-column", "NAME", lists.background_column,
             "Column of genes in the background, by name or position (default: the best match to "
             "the sets)");
  table.text("padj-column", "NAME", lists.padj_column,
             "Column that --max-padj reads, by name or position (default: by its heading)");
  table.toggle("no-drop-untested", lists.drop_untested,
               "Keep in the background the rows with no adjusted p-value, or only zeros");
}

/// `options` is Options or ScoreOptions.
void add_identifiers(OptionTable& table, const std::string& analysis, InputOptions& input,
                     auto& options) {
  table.text("layer", "NAME", input.layer, "Layer of an AnnData file to read (default: X)");
  table.text("id-column", "NAME", input.id_column,
             analysis == "overlap"
                 ? "Column of genes in --genes, by name or position (default: the best match to "
                   "the background)"
                 : "Column of genes, by name or position (default: the best match to the sets)");
  add_file(table, "chip", input.chip,
           "Map from probes or other identifiers to genes: a table, or a GTF");
  table.text("chip-column", "NAME", input.chip_column,
             "Column of genes in the chip (default: the best match to the sets)");
  table.choice<Match>("match", options.match, match_rule_names,
                      "Whether identifiers may differ in letter case or a version suffix");
  table.word("joined-names", input.joined_names, {"split", "keep", "drop"},
             "What to do with cells such as A///B or A;B (default: split if a part matches)");
  if (analysis == "overlap") return;
  const std::string usual = analysis == "model" || analysis == "perturb"
                                ? "sum for counts, else max"
                            : analysis == "preranked" ? "absmax"
                                                      : "max";
  table.choice<Merge>("collapse", options.collapse, merge_names,
                      "How to merge the probes of one gene (default: " + usual + ")");
  table.choice<Merge>("duplicates", options.duplicates, merge_names,
                      "How to merge rows with the same identifier (default: as --collapse)");
}

void add_layouts(OptionTable& table, InputOptions& input) {
  table.word("set-format", input.set_format, {"gmt", "gmx", "grp", "table", "matrix"},
             "Layout of the gene sets (default: by their content)");
  table.texts("set-column", "NAME", input.set_columns,
              "Column of set names in a table of sets. Repeatable (default: detected)");
  table.text("member-column", "NAME", input.member_column,
             "Column of genes in a table of sets (default: the best match to the data)");
  table.word("set-descriptions", input.set_descriptions, {"yes", "no"},
             "Whether a description follows each name in GMT or GMX (default: yes, unless genes "
             "stand there)");
  table.texts("sheet", "NAME", input.sheets,
              "Sheet of an Excel workbook; as in sets=NAME, for the file of one flag. Repeatable "
              "(default: the only one)");
  table.word("hash-rows", input.hash_rows, {"data", "comments"},
             "What rows that start with # are, if they have the shape of the others (default: by "
             "their names)");
  table.texts("missing", "WORD", input.missing,
              "Another word that marks a missing value in a table, or a number that does in the "
              "expression. Repeatable");
  table.text("encoding", "NAME", input.encoding,
             "Encoding of the text files, as iconv names it (default: by the byte-order mark, else "
             "UTF-8, else Windows-1252)");
}

}  // namespace

void add_input_options(OptionTable& table, Request& request) {
  const std::string& analysis = request.analysis;
  InputOptions& input = request.input;
  table.heading("Input", Effect::results);
  if (analysis == "preranked") add_preranked(table, input);
  if (analysis == "phenotype") add_phenotype(table, input, request.options);
  if (analysis == "model") add_model(table, input, request.options);
  if (analysis == "perturb") add_perturb(table, input, request.options);
  if (analysis == "overlap") add_overlap(table, input, request.lists);
  if (analysis == "score") {
    add_score(table, input, request.score);
    add_identifiers(table, analysis, input, request.score);
  } else {
    add_identifiers(table, analysis, input, request.options);
  }
  add_layouts(table, input);

  table.heading("Input", Effect::none);
  table.toggle("check", request.run.check,
               "Read and match everything, say what would be done, and compute nothing");
  table.texts("allow", "CODE", request.allowed(),
              "Go on in spite of the doubt that has this code. Repeatable", doubt_codes());
  if (analysis != "score")
    table.toggle("strict", request.options.strict,
                 "Fail if any list or contrast has to be skipped");
}

}  // namespace permsea

// Loads a matrix of expression, and joins it to what describes its samples.

#include "core/repeated_notices.hpp"
#include "io/anndata/joined.hpp"
#include "io/anndata/open.hpp"
#include "io/load/loader.hpp"
#include "io/samples.hpp"
#include "io/text/matrix.hpp"
#include "io/text/quantifications.hpp"
#include "io/text/sheet.hpp"

namespace permsea::io {

namespace {

/// Returns whether it was a workbook.
bool read_expression(Loader& loader, const Vocabulary& wanted, const Chip* chip,
                     TextMatrix& columns) {
  const Names& paths = loader.input.expression;
  const auto refuse_flags = [&](const std::string& name) {
    if (paths.size() > 1)
      throw InputError(name + ": only AnnData can be given as several files",
                       "Give one table, or one folder of quantifications.");
    loader.refuse_layer(name, "expression");
  };
  if (!find_quantifications(paths[0]).empty()) {
    refuse_flags(paths[0]);
    const auto open = [&](const std::string& path, const auto& read) {
      loader.read_text("expression", path, loader.notices, read);
    };
    columns.matrix = read_quantifications({paths[0], loader.input, loader.notices}, open, chip,
                                          wanted, loader.options.match, loader.notices);
    return false;
  }
  bool is_workbook = false;
  std::vector<CellTable> tables;
  for_each_input(paths.size(), loader.notices, [&](std::size_t index, Notices& notices) {
    loader.read_bytes("expression", paths[index], [&](ByteStream& bytes) {
      if (bytes.holds_arrays())
        return tables.push_back(open_anndata(open_arrays(bytes), loader.input, wanted, notices));
      refuse_flags(bytes.name());
      is_workbook = bytes.is_zip();
      loader.read_as_text("expression", bytes, loader.notices, [&](TextFile& file) {
        columns = read_matrix(file, wanted, loader.threads);
      });
      columns.matrix.origin = bytes.name();
    });
  });
  if (!tables.empty())
    columns.matrix = as_matrix(joined(std::move(tables), loader.notices), loader.input.pseudobulk,
                               loader.options, loader.notices);
  return is_workbook;
}

}  // namespace

void load_expression(Loader& loader, Mode mode, const Vocabulary& wanted, const Chip* chip) {
  const InputOptions& input = loader.input;
  TextMatrix columns;
  bool may_hold_sheet = false;
  if (loader.held.expression) {
    columns.matrix = loader.held.expression({"expression", input, loader.notices}, wanted);
    loader.record_held("expression", columns.matrix.origin = "expression");
  } else {
    may_hold_sheet = read_expression(loader, wanted, chip, columns);
  }
  const std::string name = columns.matrix.origin;

  const bool is_model = mode == Mode::model;
  const bool has_held_sheet = !loader.held.samples.columns.empty();
  const bool has_sheet =
      !input.classes.empty() && (Names{input.classes} != input.expression || may_hold_sheet);
  if (loader.held.needs_classes && !has_sheet && !has_held_sheet && input.design_matrix.empty() &&
      columns.matrix.annotations.columns.empty()) {
    throw InputError(name + ": it does not say which class each sample is in",
                     is_model ? "Give a sample sheet with `samples`, or a `design_matrix`."
                              : "Give a CLS file or a sample sheet with `classes`.");
  }
  // Cells have been summed by now. The columns of a table first need their sheet.
  InputOptions how = input;
  const bool sums_columns =
      !input.pseudobulk.empty() &&
      !(columns.matrix.is_summed && !columns.matrix.annotations.columns.empty());
  if (sums_columns) how.pseudobulk.clear();
  Samples samples(std::move(columns), {name, how, loader.notices});
  if (has_sheet) {
    loader.read_text(
        is_model ? "samples" : "classes", input.classes, loader.notices, [&](TextFile& file) {
          try {
            samples.join_sheet(file);
          } catch (const NoSampleNamed&) {
            if (!has_held_sheet) throw;
            samples.join_in_order(std::move(loader.held.samples));
            file.doubt("sample-order",
                       "it does not have the names of the matrix's columns, so the samples could "
                       "only be paired in order",
                       "Name the samples alike in both, or leave the names out.");
          }
        });
  } else if (has_held_sheet) {
    samples.join_in_order(std::move(loader.held.samples));
  }
  if (!input.design_matrix.empty()) {
    loader.read_text("design-matrix", input.design_matrix, loader.notices,
                     [&](TextFile& file) { samples.join_design(file); });
  }
  std::move(samples).finish(loader.tables);
  if (!sums_columns) return;
  if (!input.design_matrix.empty())
    throw InputError("`pseudobulk` of a table needs `samples` and a `design`",
                     "Leave `design_matrix` out.");
  loader.tables.expression = as_matrix(as_cell_table(loader.tables.expression), input.pseudobulk,
                                       loader.options, loader.notices);
}

}  // namespace permsea::io

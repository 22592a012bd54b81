#include "io/load.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <new>

#include "core/digest.hpp"
#include "io/h5ad.hpp"
#include "io/text/chip.hpp"
#include "io/text/matrix.hpp"
#include "io/text/ranks.hpp"
#include "io/text/sets.hpp"

namespace permsea::io {
namespace {

void require_files(const InputOptions& input, Mode mode) {
  const bool preranked = mode == Mode::preranked;
  if (input.sets.empty() || (preranked ? input.ranks.empty() : input.expression.empty())) {
    throw InputError("an input file is missing",
                     fmt::format("Give both --sets and --{}.", preranked ? "ranks" : "expression"));
  }
  if (input.all_columns && (!input.score_column.empty() || input.score == "signed-p")) {
    throw InputError("--all-columns clashes with --score-column and --score signed-p",
                     "Give only one of them.");
  }
  std::vector<std::string> paths = {input.chip, input.expression, input.classes,
                                    input.design_matrix};
  paths.insert(paths.end(), input.sets.begin(), input.sets.end());
  paths.insert(paths.end(), input.ranks.begin(), input.ranks.end());
  if (std::ranges::count(paths, "-") > 1) {
    throw InputError("standard input (-) is given for two files",
                     "Use it for one, and <(command) for the other.");
  }
}

class Loader {
 public:
  Loader(const InputOptions& input, const Options& options, unsigned threads, Notices& notices)
      : input_(input), options_(options), threads_(threads), notices_(notices) {}

  Loaded load(Mode mode) && {
    for (const std::string& path : input_.sets)
      read_text("sets", path, [&](TextFile& file) { read_sets(file, tables_.sets); });
    if (!input_.chip.empty())
      read_text("chip", input_.chip, [&](TextFile& file) { tables_.chip = read_chip(file); });
    mode == Mode::preranked ? load_ranks() : load_expression(mode);
    return {std::move(tables_), std::move(files_)};
  }

 private:
  /// Calls read(bytes) for the file at `path`, and records its checksum.
  template <typename Read>
  void read_bytes(const std::string& role, const std::string& path, Read read) {
    ByteStream bytes(path);
    read(bytes);
    files_.push_back({role, path, bytes.checksum()});
  }

  template <typename Read>
  void read_text(const std::string& role, const std::string& path, Read read) {
    read_bytes(role, path, [&](ByteStream& bytes) {
      TextFile file(bytes, input_, notices_);
      read(file);
    });
  }

  [[nodiscard]] GeneColumn gene_column() const {
    const NameIndex& known = tables_.chip ? tables_.chip->probes : tables_.sets.ids;
    return {input_.id_column, [&known](std::string_view id) { return known.find(id).has_value(); }};
  }

  void load_ranks() {
    for_each_input(input_.ranks.size(), notices_, [&](std::size_t index, Notices& notices) {
      read_bytes("ranks", input_.ranks[index], [&](ByteStream& bytes) {
        TextFile file(bytes, input_, notices);
        RankTable& table =
            tables_.ranks.emplace_back(read_ranks(file, input_, gene_column(), threads_));
        table.origin = bytes.name();
        table.stem = stem_of(bytes.name(), "");
      });
    });
  }

  void load_expression(Mode mode) {
    Matrix& matrix = tables_.expression;
    read_bytes("expression", input_.expression, [&](ByteStream& bytes) {
      if (bytes.is_hdf5()) {
        matrix = read_h5ad(bytes, input_, options_, notices_);
      } else if (!input_.layer.empty() || !input_.pseudobulk.empty()) {
        throw InputError(bytes.name() + ": --layer and --pseudobulk apply only to AnnData",
                         "Leave them out, or give an .h5ad file as --expression.");
      } else {
        TextFile file(bytes, input_, notices_);
        matrix = read_matrix(file, gene_column(), threads_);
      }
      matrix.origin = bytes.name();
    });
    const bool is_model = mode == Mode::model;
    if (!input_.classes.empty() && input_.classes != input_.expression) {
      read_text(is_model ? "samples" : "classes", input_.classes, [&](TextFile& file) {
        Sheet sheet = read_for_columns(file);
        for (SheetColumn& column : matrix.annotations.columns) {
          if (!input_.pseudobulk.empty() &&
              std::ranges::count(sheet.columns, column.name, &SheetColumn::name) == 0)
            sheet.columns.push_back(std::move(column));
        }
        matrix.annotations = std::move(sheet);
      });
    }
    if (!input_.design_matrix.empty()) {
      read_text("design-matrix", input_.design_matrix,
                [&](TextFile& file) { tables_.design_matrix = read_for_columns(file); });
    } else if (matrix.annotations.columns.empty()) {
      throw InputError(matrix.origin + ": it does not say which class each sample is in",
                       is_model ? "Give a sample sheet with --samples, or a --design-matrix."
                                : "Give a CLS file or a sample sheet with --classes.");
    }
  }

  /// A row for each column of the matrix. Columns of pseudobulk take the row of their sample.
  Sheet read_for_columns(TextFile& file) const {
    const Matrix& matrix = tables_.expression;
    const auto& described = matrix.annotations.columns;
    const auto key = std::ranges::find(described, input_.pseudobulk, &SheetColumn::name);
    if (input_.pseudobulk.empty() || key == described.end())
      return read_sheet(file, matrix.samples);
    NameIndex samples;
    for (const std::string& cell : key->cells) samples.add(cell);
    Sheet sheet = read_sheet(file, samples.names());
    for (SheetColumn& column : sheet.columns) {
      std::vector<std::string> cells;
      for (const std::string& cell : key->cells) cells.push_back(column.cells[samples.add(cell)]);
      column.cells = std::move(cells);
    }
    return sheet;
  }

  const InputOptions& input_;
  const Options& options_;
  unsigned threads_;
  Notices& notices_;
  Tables tables_;
  std::vector<InputFile> files_;
};

}  // namespace

Loaded load(const InputOptions& input, Mode mode, const Options& options, unsigned threads,
            Notices& notices) {
  require_files(input, mode);
  try {
    return Loader(input, options, threads, notices).load(mode);
  } catch (const std::bad_alloc&) {
    throw RunError("there is not enough memory to hold the inputs",
                   "A table takes 8 bytes a value. Give the job more memory, or use a part of it.");
  }
}

}  // namespace permsea::io

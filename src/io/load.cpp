#include "io/load.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <new>

#include "core/repeated_notices.hpp"
#include "io/anndata/joined.hpp"
#include "io/anndata/open.hpp"
#include "io/cache/species_match.hpp"
#include "io/collections.hpp"
#include "io/lists/hdf5_lists.hpp"
#include "io/samples.hpp"
#include "io/text/background.hpp"
#include "io/text/chip.hpp"
#include "io/text/gene_lists.hpp"
#include "io/text/matrix.hpp"
#include "io/text/quantifications.hpp"
#include "io/text/ranks.hpp"
#include "io/text/sets.hpp"
#include "io/text/sheet.hpp"
#include "io/text/workbook.hpp"

namespace permsea::io {
namespace {

/// Of standard input. `paths` are those that `input` does not name.
void require_one_reader(const InputOptions& input, std::vector<std::string> paths) {
  paths.insert(paths.end(), {input.chip, input.classes, input.design_matrix});
  paths.insert(paths.end(), input.expression.begin(), input.expression.end());
  paths.insert(paths.end(), input.sets.begin(), input.sets.end());
  paths.insert(paths.end(), input.ranks.begin(), input.ranks.end());
  if (std::ranges::count(paths, "-") > 1) {
    throw InputError("standard input (-) is given for two files",
                     "Use it for one, and <(command) for the other.");
  }
}

void require_files(const InputOptions& input, const HeldInputs& held, Mode mode) {
  const bool preranked = mode == Mode::preranked;
  const bool has_data = preranked ? !input.ranks.empty() || !held.ranks.empty()
                                  : !input.expression.empty() || held.expression;
  if (!has_data || (input.sets.empty() && held.sets.sets.empty())) {
    throw InputError("an input file is missing",
                     fmt::format("Give both --sets and --{}.", preranked ? "ranks" : "expression"));
  }
  if (input.all_columns && (!input.score_column.empty() || input.score != "column")) {
    throw InputError("--all-columns clashes with --score-column and --score",
                     "Give only one of them.");
  }
  require_one_reader(input, {});
}

std::string replaced(std::string text, std::string_view old, std::string_view fresh) {
  for (std::size_t at = 0; (at = text.find(old, at)) != text.npos; at += fresh.size())
    text.replace(at, old.size(), fresh);
  return text;
}

/// --match exact also leaves cells with several names whole, unless --joined-names says otherwise.
InputOptions settled(InputOptions input, const Options& options) {
  if (input.joined_names.empty() && options.match == Match::exact) input.joined_names = "keep";
  return input;
}

class Loader {
 public:
  Loader(const InputOptions& input, const Options& options, unsigned threads, Notices& notices,
         HeldInputs held, std::filesystem::path scratch)
      : input_(settled(input, options)),
        held_(std::move(held)),
        options_(options),
        threads_(threads),
        notices_(notices),
        unmet_sheets_(input.sheets),
        scratch_(std::move(scratch)) {}

  Loaded load(Mode mode) && {
    const Vocabulary wanted = open_sets();
    mode == Mode::preranked ? load_ranks(wanted) : load_expression(mode, wanted);
    close_sets();
    return {std::move(tables_), std::move(files_)};
  }

  ListTables load_lists(const ListInputs& inputs) && {
    const Vocabulary wanted = open_sets();
    load_background(inputs, wanted);
    Vocabulary background(options_.match, &tables_.symbols);
    background.is_of_probes = wanted.is_of_probes;
    for (const std::string& id : tables_.expression.ids) background.add(id);

    std::vector<ListTable> lists = std::move(held_.lists);
    for (ListTable& table : lists) {
      if (inputs.chooses_rows()) {
        throw InputError(
            table.origin + ": it is only names, so no rows can be chosen from it",
            "Pass the whole table, or leave out `max_padj`, `min_logfc` and `direction`.");
      }
      for (GeneList& list : table.lists)
        resolve_joined_names({table.origin, input_, notices_}, list.genes, background);
      record_held("genes", table.origin);
    }
    for_each_input(inputs.genes.size(), notices_, [&](std::size_t index, Notices& notices) {
      read_text("genes", inputs.genes[index], notices, [&](TextFile& file) {
        lists.push_back({file.name(), stem_of(file.name(), "genes"),
                         read_gene_lists(file, inputs, background)});
      });
    });
    close_sets();
    if (!inputs.padj_column.empty() && !input_.applied.contains("--padj-column"))
      notices_.warn("no-effect", {},
                    "--padj-column has no effect, as no table of results was read");
    return {std::move(tables_.sets),
            std::move(tables_.chip),
            {tables_.expression.origin, std::move(tables_.expression.ids)},
            std::move(lists),
            std::move(files_),
            std::move(tables_.symbols)};
  }

 private:
  /// Reads the files of sets, and the chip. Returns the identifiers that the data should match.
  Vocabulary open_sets() {
    tables_.sets = std::move(held_.sets);
    for (const std::string& origin : tables_.sets.origins.names()) record_held("sets", origin);
    Vocabulary wanted(options_.match, &tables_.symbols);
    for (const std::string& path : input_.sets) {
      if (held_.texts.contains({"sets", path}) || !names_cached_sets(path)) {
        read_text("sets", path, notices_, [&](TextFile& file) {
          set_files_.emplace_back(file, tables_.sets).add_names(wanted);
        });
        continue;
      }
      // Which species' sets are meant is known only once the data has been read.
      for (const CachedFile& one :
           cached_for_any_species(cached_sets_.emplace_back(path) + ".gmt")) {
        ByteStream bytes(one.path);
        Collection unused;
        read_as_text("sets", bytes, notices_,
                     [&](TextFile& file) { SetFile(file, unused).add_names(wanted); });
        for (const std::string& id : unused.ids.names()) wanted.add(id);
      }
    }
    for (const std::string& id : tables_.sets.ids.names()) wanted.add(id);
    if (!input_.chip.empty()) {
      read_text("chip", input_.chip, notices_, [&](TextFile& file) {
        const Chip& chip = chip_.emplace(read_chip(file, wanted)).chip;
        wanted = Vocabulary(options_.match, &tables_.symbols);
        wanted.is_of_probes = true;
        for (const std::string& probe : chip.probes.names()) wanted.add(probe);
      });
    }
    return wanted;
  }

  /// Requires the data.
  void close_sets() {
    Names names = chip_ ? chip_->chip.genes : tables_.expression.ids;
    if (!chip_ && !tables_.ranks.empty()) names = tables_.ranks.front().ids;
    std::erase(names, "");
    SpeciesMatch species(names, files_, notices_);
    for (const std::string& name : cached_sets_) {
      const CachedFile one = species.sets_named(name);
      read_text("sets", one.path, notices_,
                [&](TextFile& file) { set_files_.emplace_back(file, tables_.sets); });
      files_.back() = one.cited(files_.back());
    }
    Vocabulary genes = genes_of_data();
    if (const auto& map = species.map_of_ids(); map && !chip_) {
      for (const std::string& symbol : map->genes) genes.add(symbol);
    }
    for (SetFile& file : set_files_) std::move(file).add_sets(genes, tables_.sets);
    name_collections(tables_.sets);
    if (chip_) {
      reconcile(*chip_, tables_.sets, options_.match, notices_);
      tables_.chip = std::move(chip_->chip);
    }
    std::optional<Chip> ids = species.reconcile(tables_.sets, options_.match);
    if (!chip_) tables_.chip = std::move(ids);
    complete_symbols(species.map_of_ids());
    if (!unmet_sheets_.empty()) {
      throw InputError(
          fmt::format("--sheet {} is not a sheet of any workbook that was read", unmet_sheets_[0]),
          "Check its name, or leave --sheet out.");
    }
    warn_of_idle_flags();
  }

  /// Passes a probe's symbol on to its gene, and takes from a downloaded map those that are
  /// lacking.
  void complete_symbols(const std::optional<Chip>& downloaded) {
    GeneSymbols& symbols = tables_.symbols;
    if (const auto& chip = tables_.chip) {
      if (are_symbols(Views(chip->genes.begin(), chip->genes.end()))) return;
      for (std::size_t i = 0; i < chip->genes.size(); ++i)
        symbols.add(chip->genes[i], std::string(symbols.of(chip->probes.names()[i])));
    }
    for (std::size_t i = 0; downloaded && i < downloaded->genes.size(); ++i)
      symbols.add(downloaded->probes.names()[i], downloaded->genes[i]);
  }

  void record_held(const std::string& role, const std::string& name) {
    files_.push_back({role, name, "in memory"});
  }

  void warn_of_idle_flags() const {
    const auto check = [&](const char* flag, const auto& value, const char* needed) {
      if (value.empty() || input_.applied.contains(flag)) return;
      notices_.warn("no-effect", {},
                    fmt::format("{} has no effect, as no {} was read", flag, needed));
    };
    check("--chip-column", input_.chip_column, "chip");
    check("--set-column", input_.set_columns, "table of sets");
    check("--member-column", input_.member_column, "table of sets");
    check("--set-descriptions", input_.set_descriptions, "GMT or GMX file");
    check("--sample-id-column", input_.sample_id_column, "sample sheet");
    check("--samples-in", input_.samples_in, "plain table of expression");
    check("--list-column", input_.list_columns, "table of scores");
  }

  /// For an input that is no AnnData.
  void refuse_layer(const std::string& name, const char* flag) const {
    if (input_.layer.empty()) return;
    throw InputError(name + ": --layer applies only to AnnData",
                     fmt::format("Leave it out, or give an .h5ad file as --{}.", flag));
  }

  /// Calls read(bytes) for the file at `path`, and records its checksum.
  template <typename Read>
  void read_bytes(const std::string& role, const std::string& path, Read read) {
    ByteStream bytes = open_input(held_.texts, role, path);
    read(bytes);
    files_.push_back({role, path, bytes.checksum(threads_)});
  }

  template <typename Read>
  void read_as_text(const std::string& role, ByteStream& bytes, Notices& notices, Read read,
                    const InputOptions* how = nullptr) {
    TextFile file(bytes, how != nullptr ? *how : input_, notices, role);
    std::erase_if(unmet_sheets_, [&](const std::string& request) {
      return names_sheet(request, role, file.sheet());
    });
    read(file);
  }

  template <typename Read>
  void read_text(const std::string& role, const std::string& path, Notices& notices, Read read) {
    read_bytes(role, path, [&](ByteStream& bytes) { read_as_text(role, bytes, notices, read); });
  }

  void load_ranks(const Vocabulary& wanted) {
    tables_.ranks = std::move(held_.ranks);
    for (RankTable& table : tables_.ranks) {
      resolve_joined_names({table.origin, input_, notices_}, table.ids, wanted);
      record_held("ranks", table.origin);
    }
    if (input_.ranks.empty()) return;
    for_each_input(input_.ranks.size(), notices_, [&](std::size_t index, Notices& notices) {
      read_bytes("ranks", input_.ranks[index], [&](ByteStream& bytes) {
        RankTable& table = tables_.ranks.emplace_back();
        if (bytes.holds_arrays()) {
          table = read_hdf5_lists(bytes, input_, wanted, scratch_, notices);
          resolve_joined_names({bytes.name(), input_, notices}, table.ids, wanted);
        } else {
          refuse_layer(bytes.name(), "ranks");
          read_as_text("ranks", bytes, notices, [&](TextFile& file) {
            table = read_ranks(file, wanted, threads_, scratch_);
          });
        }
        table.origin = bytes.name();
        table.stem = stem_of(bytes.name(), "");
      });
    });
  }

  /// Returns whether it was a workbook.
  bool read_expression(const Vocabulary& wanted, TextMatrix& columns) {
    const Names& paths = input_.expression;
    const auto refuse_flags = [&](const std::string& name) {
      if (paths.size() > 1)
        throw InputError(name + ": only AnnData can be given as several files",
                         "Give one table, or one folder of quantifications.");
      refuse_layer(name, "expression");
    };
    if (!find_quantifications(paths[0]).empty()) {
      refuse_flags(paths[0]);
      const auto open = [&](const std::string& path, const auto& read) {
        read_text("expression", path, notices_, read);
      };
      columns.matrix =
          read_quantifications({paths[0], input_, notices_}, open, chip_ ? &chip_->chip : nullptr,
                               wanted, options_.match, notices_);
      return false;
    }
    bool is_workbook = false;
    std::vector<CellTable> tables;
    for_each_input(paths.size(), notices_, [&](std::size_t index, Notices& notices) {
      read_bytes("expression", paths[index], [&](ByteStream& bytes) {
        if (bytes.holds_arrays())
          return tables.push_back(open_anndata(open_arrays(bytes), input_, wanted, notices));
        refuse_flags(bytes.name());
        is_workbook = bytes.is_zip();
        read_as_text("expression", bytes, notices_,
                     [&](TextFile& file) { columns = read_matrix(file, wanted, threads_); });
        columns.matrix.origin = bytes.name();
      });
    });
    if (!tables.empty())
      columns.matrix =
          as_matrix(joined(std::move(tables), notices_), input_.pseudobulk, options_, notices_);
    return is_workbook;
  }

  void load_expression(Mode mode, const Vocabulary& wanted) {
    TextMatrix columns;
    bool may_hold_sheet = false;
    if (held_.expression) {
      columns.matrix = held_.expression({"expression", input_, notices_}, wanted);
      record_held("expression", columns.matrix.origin = "expression");
    } else {
      may_hold_sheet = read_expression(wanted, columns);
    }
    const std::string name = columns.matrix.origin;

    const bool is_model = mode == Mode::model;
    const bool has_held_sheet = !held_.samples.columns.empty();
    const bool has_sheet =
        !input_.classes.empty() && (Names{input_.classes} != input_.expression || may_hold_sheet);
    if (held_.needs_classes && !has_sheet && !has_held_sheet && input_.design_matrix.empty() &&
        columns.matrix.annotations.columns.empty()) {
      throw InputError(name + ": it does not say which class each sample is in",
                       is_model ? "Give a sample sheet with --samples, or a --design-matrix."
                                : "Give a CLS file or a sample sheet with --classes.");
    }
    // Cells have been summed by now. The columns of a table first need their sheet.
    InputOptions how = input_;
    const bool sums_columns =
        !input_.pseudobulk.empty() &&
        !(columns.matrix.is_summed && !columns.matrix.annotations.columns.empty());
    if (sums_columns) how.pseudobulk.clear();
    Samples samples(std::move(columns), {name, how, notices_});
    if (has_sheet) {
      read_text(is_model ? "samples" : "classes", input_.classes, notices_, [&](TextFile& file) {
        try {
          samples.join_sheet(file);
        } catch (const NoSampleNamed&) {
          if (!has_held_sheet) throw;
          samples.join_in_order(std::move(held_.samples));
          file.doubt("sample-order",
                     "it does not have the names of the matrix's columns, so the samples could "
                     "only be paired in order",
                     "Name the samples alike in both, or leave the names out.");
        }
      });
    } else if (has_held_sheet) {
      samples.join_in_order(std::move(held_.samples));
    }
    if (!input_.design_matrix.empty()) {
      read_text("design-matrix", input_.design_matrix, notices_,
                [&](TextFile& file) { samples.join_design(file); });
    }
    std::move(samples).finish(tables_);
    if (!sums_columns) return;
    if (!input_.design_matrix.empty())
      throw InputError("`pseudobulk` of a table needs `samples` and a `design`",
                       "Leave `design_matrix` out.");
    tables_.expression =
        as_matrix(as_cell_table(tables_.expression), input_.pseudobulk, options_, notices_);
  }

  /// As the genes of a matrix with no samples. The flags that name the lists' columns pass it by.
  void load_background(const ListInputs& inputs, const Vocabulary& wanted) {
    InputOptions how = input_;
    how.id_column = inputs.background_column;
    how.list_columns.clear();
    how.all_columns = false;
    Matrix& genes = tables_.expression;
    const auto read_file = [&](ByteStream& bytes) {
      genes.origin = bytes.name();
      if (bytes.holds_arrays()) {
        genes = detected_genes(open_anndata(open_arrays(bytes), how, wanted, notices_));
        drop_undetected({genes.origin, how, notices_}, inputs, genes.ids, genes.values);
      } else {
        refuse_layer(bytes.name(), "background");
        const auto read = [&](TextFile& file) {
          genes.ids = read_background(file, inputs, wanted, threads_);
        };
        read_as_text("background", bytes, notices_, read, &how);
      }
    };
    if (held_.expression) {
      genes = held_.expression({"background", how, notices_}, wanted);
      drop_undetected({genes.origin, how, notices_}, inputs, genes.ids, genes.values);
      record_held("background", genes.origin);
    } else if (held_.background) {
      genes.origin = "background";
      genes.ids = std::move(*held_.background);
      resolve_joined_names({genes.origin, how, notices_}, genes.ids, wanted);
      record_held("background", genes.origin);
    } else {
      try {
        read_bytes("background", inputs.background, read_file);
      } catch (const InputError& error) {
        throw InputError(replaced(error.what(), "--id-column", "--background-column"), "");
      }
    }
  }

  [[nodiscard]] Vocabulary genes_of_data() {
    Vocabulary genes(options_.match, &tables_.symbols);
    const auto add = [&](const Names& ids) {
      for (const std::string& id : ids) genes.add(id);
    };
    if (chip_) {
      for (const auto& column :
           std::span(chip_->columns).first(set_files_.size() > 1 ? chip_->columns.size() : 1))
        add(column.second);
    } else {
      add(tables_.expression.ids);
      for (const RankTable& table : tables_.ranks) add(table.ids);
    }
    return genes;
  }

  const InputOptions input_;
  HeldInputs held_;
  const Options& options_;
  unsigned threads_;
  Notices& notices_;
  Names unmet_sheets_;
  std::filesystem::path scratch_;
  std::vector<SetFile> set_files_;
  Names cached_sets_;
  std::optional<ChipFile> chip_;
  Tables tables_;
  std::vector<InputFile> files_;
};

}  // namespace

ByteStream open_input(const HeldTexts& texts, const std::string& role, const std::string& path) {
  const auto held = texts.find({role, path});
  if (held == texts.end()) return ByteStream(path);
  ByteStream bytes(path, held->second);
  bytes.is_frame = true;
  return bytes;
}

Loaded load(const InputOptions& input, Mode mode, const Options& options, unsigned threads,
            Notices& notices, HeldInputs held, const std::filesystem::path& scratch) {
  require_files(input, held, mode);
  try {
    return Loader(input, options, threads, notices, std::move(held), scratch).load(mode);
  } catch (const std::bad_alloc&) {
    throw RunError("there is not enough memory to hold the inputs",
                   "A table takes 8 bytes a value. Give the job more memory, or use a part of it.");
  }
}

ListTables load_lists(const InputOptions& input, const ListInputs& lists, const Options& options,
                      unsigned threads, Notices& notices, HeldInputs held) {
  std::vector<std::string> paths = lists.genes;
  paths.push_back(lists.background);
  require_one_reader(input, std::move(paths));
  if (input.all_columns && (!input.id_column.empty() || !input.list_columns.empty())) {
    throw InputError("--all-columns clashes with --id-column and --list-column",
                     "Give only one of them.");
  }
  return Loader(input, options, threads, notices, std::move(held), {}).load_lists(lists);
}

}  // namespace permsea::io

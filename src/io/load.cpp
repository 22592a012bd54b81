#include "io/load.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <new>

#include "io/load/set_loader.hpp"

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
                     fmt::format("Give both `sets` and `{}`.", preranked ? "ranks" : "expression"));
  }
  if (input.all_columns && (!input.score_column.empty() || input.score != "column")) {
    throw InputError("`all_columns` clashes with `score_column` and `score`",
                     "Give only one of them.");
  }
  require_one_reader(input, {});
}

}  // namespace

Loaded load(const InputOptions& input, Mode mode, const Options& options, unsigned threads,
            Notices& notices, HeldInputs held, const std::filesystem::path& scratch) {
  require_files(input, held, mode);
  try {
    Loader loader(input, options, threads, notices, std::move(held));
    SetLoader sets(loader);
    const Vocabulary wanted = sets.open();
    mode == Mode::preranked ? load_ranks(loader, wanted, scratch)
                            : load_expression(loader, mode, wanted, sets.chip());
    sets.close();
    loader.check_idle_flags();
    return {std::move(loader.tables), std::move(loader.files)};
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
    throw InputError("`all_columns` clashes with `id_column` and `list_column`",
                     "Give only one of them.");
  }
  Loader loader(input, options, threads, notices, std::move(held));
  SetLoader sets(loader);
  std::vector<ListTable> loaded = load_gene_lists(loader, lists, sets.open());
  sets.close();
  loader.check_idle_flags();
  if (!lists.padj_column.empty() && !loader.input.applied.contains("`padj_column`"))
    notices.warn("no-effect", {}, "`padj_column` has no effect, as no table of results was read");
  Tables& tables = loader.tables;
  return {std::move(tables.sets),
          std::move(tables.chip),
          {tables.expression.origin, std::move(tables.expression.ids)},
          std::move(loaded),
          std::move(loader.files),
          std::move(tables.symbols)};
}

}  // namespace permsea::io

#include "analyses/held/inputs.hpp"

#include <algorithm>

#include "analyses/held/cells.hpp"
#include "analyses/held/checksum.hpp"
#include "analyses/held/tables.hpp"
#include "core/require.hpp"
#include "core/text.hpp"
#include "io/cells/formats.hpp"

namespace permsea::analyses {
namespace {

std::string_view trimmed(std::string_view text) {
  const auto is_blank = [](char c) { return c == ' ' || is_control(c); };
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

// These make names as the readers of files do: trimmed, and without control characters.
void clean(std::string& name) { name = printable(trimmed(name)); }

void clean(held::Names& names) {
  for (std::string& name : names) clean(name);
}

void clean(held::Table& table) {
  clean(table.columns);
  for (held::Table::RowNames& rows : table.rows) {
    PERMSEA_REQUIRE(rows.second.size() == table.matrix.rows);
    clean(rows.second);
  }
}

void clean(std::vector<held::Column>& columns) {
  for (held::Column& column : columns) {
    if (column.labels) clean(*column.labels);
  }
}

/// The caller's data on its way through a reader of files.
class Handover {
 public:
  explicit Handover(Task& task) : given(std::move(task.inputs)) {
    // Only a folder can be resumed, and the checksum takes a pass over the data.
    if (!task.request.run.out.empty())
      checksum_ = checksum_of(given, task.request.analysis != "score");
    for (held::Table& table : given.ranks) clean(table);
    if (given.expression) clean(*given.expression);
    if (given.cells) clean(given.cells->columns);
    clean(given.sheet);
    for (auto& [column, order] : given.classes) clean(order);
    if (given.background) clean(*given.background);

    for (const auto& [key, frame] : given.frames) ready.texts[key] = text_of(frame);
    ready.background = std::move(given.background);
    for (held::Sets& sets : given.sets) add(sets);
    for (held::Table& table : given.ranks) ready.ranks.push_back(rank_table(std::move(table)));
    ready.samples.origin = given.sheet_origin;
    for (const held::Column& column : given.sheet)
      ready.samples.columns.push_back(sheet_column(column));
    if (!given.lists.empty()) ready.lists.push_back({"genes", "genes", {}});
    for (auto& [name, genes] : given.lists) {
      clean(name);
      clean(genes);
      ready.lists[0].lists.push_back({name, std::move(genes)});
    }
  }

  /// Adds to what was read.
  void finish(Collection& sets, std::vector<InputFile>& files) const {
    for (ListedSet& set : sets.sets) {
      if (const auto named = given.names.find(set.origin); named != given.names.end())
        clean(set.collection = named->second);
    }
    if (checksum_) files.push_back(*checksum_);
  }

  /// `tables` are RankTables or ListTables.
  void name_lists(auto& tables) const {
    for (auto& table : tables) {
      const auto named = given.names.find(table.origin);
      if (named == given.names.end()) continue;
      for (auto& list : table.lists)
        clean(list.name = named->second + (table.lists.size() == 1 ? "" : ":" + list.name));
    }
  }

  held::Inputs given;
  io::HeldInputs ready;

 private:
  void add(held::Sets& sets) {
    clean(sets.names);
    for (std::size_t place = 0; place < sets.names.size(); ++place) {
      const std::size_t set = ready.sets.add_set(sets.origin, place + 1, sets.names[place], "");
      for (const std::string_view member : sets.members.at(place))
        ready.sets.add_member(set, trimmed(member));
    }
  }

  std::optional<InputFile> checksum_;
};

io::Loaded load_screen(Task& task, const Path& scratch) {
  const InputOptions& input = task.request.input;
  if (input.perturbation.empty() || input.controls.empty())
    throw InputError("a screen needs `perturbation` and `control`",
                     "Name the column, and its value for the control cells.");
  constexpr std::size_t most_levels = 200'000;
  io::CellInput read = load_cells(task,
                                  {{"perturbation", input.perturbation, most_levels},
                                   {"batch", input.batch, 2000},
                                   {"guide", input.guide, 10 * most_levels},
                                   {"split", task.request.options.split, 200}},
                                  scratch);
  read.loaded.tables.screen = std::make_shared<ScreenCells>(
      ScreenCells{read.storage, std::move(read.cells), read.passed_over, read.advice,
                  std::move(read.columns[0]), std::move(read.columns[1]),
                  std::move(read.columns[2]), std::move(read.columns[3]), input.controls});
  return std::move(read.loaded);
}

void negate(std::vector<RankTable>& tables) {
  for (RankTable& table : tables) {
    if (table.store) {
      throw InputError(table.origin + ": it has too many lists for `ascending=True`",
                       "Pass them as a DataFrame.");
    }
    for (ScoreColumn& list : table.lists)
      std::ranges::transform(list.scores, list.scores.begin(), std::negate());
  }
}

}  // namespace

io::Loaded load_tables(Task& task, const Path& scratch) {
  const Request& request = task.request;
  if (request.mode() == Mode::perturb) return load_screen(task, scratch);
  Handover data(task);
  held::Inputs& given = data.given;
  if (given.expression) {
    data.ready.expression = [&](const io::Origin& origin, const io::Vocabulary& known) {
      return given.cells ? io::as_matrix(cell_table(*given.expression, *given.cells, origin, known),
                                         request.input.pseudobulk, request.options, task.notices)
                         : matrix_of_table(std::move(*given.expression), origin, known);
    };
  }
  io::Loaded loaded = io::load(request.input, request.mode(), request.options, task.threads(),
                               task.notices, std::move(data.ready), scratch);
  data.finish(loaded.tables.sets, loaded.files);
  for (SheetColumn& column : loaded.tables.expression.annotations.columns) {
    const auto stated = given.classes.find(column.name);
    if (stated == given.classes.end()) continue;
    column.holds = SheetColumn::Holds::classes;
    (given.orders_contrasts ? column.classes : column.categories) = stated->second;
  }
  data.name_lists(loaded.tables.ranks);
  if (given.negate_ranks) negate(loaded.tables.ranks);
  return loaded;
}

io::CellInput load_cells(Task& task, const std::vector<io::WantedColumn>& columns,
                         const Path& scratch) {
  const Request& request = task.request;
  Handover data(task);
  held::Inputs& given = data.given;
  const auto open = [&](const io::Origin& origin, const io::Vocabulary& known,
                        io::CellInput& input) {
    const auto table = std::make_shared<held::Table>(std::move(given.expression).value());
    Outline outline;
    if (given.cells) {
      io::Genes genes = cell_table(*table, *given.cells, origin, known).genes;
      input.passed_over = std::move(genes.passed_over);
      outline.matrix = {std::move(genes.ids), table->columns, {}, {}, table->origin};
    } else {
      outline = outline_of(*table, origin, known);
    }
    input.storage = table;
    input.cells = held_cells(table->matrix, outline.turned);
    if (!outline.matrix.samples.empty())
      input.names = io::held_texts(std::exchange(outline.matrix.samples, {}));
    if (given.cells) {
      input.advice = given.cells->other_matrices;
      for (const auto& [name, places] : given.cells->embeddings)
        input.embeddings.push_back({name, std::bind_front(first_two_columns, places)});
    }
    if (given.cells && (!columns.front().name.empty() || !request.input.embedding.empty())) {
      for (const held::Column& column : given.cells->columns)
        outline.matrix.annotations.columns.push_back(sheet_column(column));
    }
    for (const held::Column& column : given.sheet)
      outline.matrix.annotations.columns.push_back(sheet_column(column));
    return std::move(outline.matrix);
  };
  io::CellInput input = io::load_cells(
      request.input, request.analysis == "score" ? request.score.match : request.options.match,
      columns, scratch, task.threads(), task.notices, std::move(data.ready),
      given.expression ? open : io::OpenHeld());
  data.finish(input.loaded.tables.sets, input.loaded.files);
  return input;
}

ListTables load_lists(Task& task) {
  const Request& request = task.request;
  Handover data(task);
  if (const held::Inputs& given = data.given; given.expression && given.cells) {
    data.ready.expression = [&](const io::Origin& origin, const io::Vocabulary& known) {
      return io::detected_genes(cell_table(*given.expression, *given.cells, origin, known));
    };
  }
  ListTables tables = io::load_lists(request.input, request.lists, request.options, task.threads(),
                                     task.notices, std::move(data.ready));
  data.finish(tables.sets, tables.files);
  data.name_lists(tables.lists);
  return tables;
}

Collection load_sets(Task& task) {
  Handover data(task);
  data.ready.ranks.emplace_back();
  const auto read = [&](Notices& notices) {
    return io::load(task.request.input, Mode::preranked, {}, 1, notices, data.ready).tables.sets;
  };
  // The members of a first reading stand in for the data's genes, and so tell the descriptions.
  Notices unheard;
  data.ready.ranks[0].ids = read(unheard).ids.names();
  return read(task.notices);
}

}  // namespace permsea::analyses

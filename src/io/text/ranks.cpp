#include "io/text/ranks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "io/lists/list_store.hpp"
#include "io/lists/turned_table.hpp"
#include "io/text/column_choice.hpp"
#include "io/text/lists.hpp"
#include "io/text/scores.hpp"

namespace permsea::io {
namespace {

RankTable read_order(TextFile& file, const Layout& layout, std::size_t genes,
                     const Vocabulary& known) {
  Table table = read_table(file, layout, {genes}, {}, 1);
  resolve_joined_names(file, table.texts[0], known);
  ScoreColumn list = {stem_of(file.name(), "ranks"), 0, {}, {}};
  for (std::size_t row = 0; row < table.rows; ++row) list.scores.push_back(table.rows - row);
  file.note("ordered-list",
            "there are no scores, so it is an ordered list, top first, scored unweighted. For "
            "chosen genes in no order, use permsea overlap");
  constexpr std::size_t fewest_measured = 2000;
  if (table.rows < fewest_measured) {
    file.doubt("unranked-list",
               fmt::format("its {} have no scores, and seem to be chosen ones, not all that were "
                           "measured, best first",
                           counted(table.rows, "gene")),
               "Test such a list against its background with permsea overlap.");
  }
  return {std::move(table.texts[0]), {list}, true};
}

class RanksReader {
 public:
  RanksReader(TextFile& file, const Layout& layout, const Vocabulary& known, unsigned threads,
              const std::filesystem::path& scratch)
      : file_(file),
        layout_(layout),
        known_(known),
        threads_(threads),
        scratch_(scratch),
        candidates_(gene_candidates(file, layout, known)),
        numeric_(value_columns(layout, candidates_)) {}

  RankTable read() {
    const InputOptions& options = file_.options();
    const auto filled = std::ranges::count_if(layout_.columns, [](const Column& column) {
      return column.holds == Column::Holds::text || column.holds == Column::Holds::numbers;
    });
    if (filled <= 1 && numeric_.empty() && options.score_column.empty() &&
        options.score == "column") {
      return read_order(file_, layout_, candidates_[0], known_);
    }
    const Indices parting = list_candidates(file_, layout_);
    for (const std::size_t column : parting) {
      if (!options.list_columns.empty() || is_list_heading(layout_.columns[column].heading)) {
        if (!options.all_columns) std::erase(numeric_, column);
      }
    }
    return options.all_columns && !numeric_.empty() ? read_each_column(parting)
                                                    : read_scores(parting);
  }

 private:
  /// Reads the rows, and finds their genes and their lists.
  void read_rows(const Indices& parting, const Indices& numbers, TurnedTable* store = nullptr) {
    texts_ = candidates_;
    for (const std::size_t column : parting) {
      const bool is_score = std::ranges::count(numbers, column) > 0 &&
                            file_.options().list_columns.empty() &&
                            !is_list_heading(layout_.columns[column].heading);
      if (std::ranges::count(texts_, column) == 0 && !is_score) texts_.push_back(column);
    }
    table_ = read_table(file_, layout_, texts_, numbers, threads_, store);
    genes_ = choose_genes(file_, layout_, candidates_, table_, known_);
    lists_ = choose_lists(file_, layout_, texts_, table_, genes_);
  }

  void announce(const std::string& scores) const {
    if (layout_.columns.size() <= 2 && !layout_.has_header) return;
    file_.note(
        "chosen-columns",
        fmt::format("genes from {}, scores from {}{}", layout_.name_of(texts_[genes_]), scores,
                    lists_.empty() ? "" : ", one list for each " + names_of_lists()));
  }

  [[nodiscard]] std::string names_of_lists() const {
    return layout_.names_of(picked(texts_, lists_));
  }

  RankTable read_each_column(const Indices& parting) {
    const std::size_t width = numeric_.size();
    const auto turned = width > most_lists_held
                            ? std::make_shared<TurnedTable>(width, scratch_, threads_)
                            : nullptr;
    read_rows(parting, numeric_, turned.get());
    if (!lists_.empty()) {
      throw file_.error(fmt::format("it has one list for each {}, so `all_columns` does not apply",
                                    names_of_lists()),
                        "Leave `all_columns` out, or pass `list_column=none`.");
    }
    announce(width == 1
                 ? layout_.name_of(numeric_[0])
                 : fmt::format("{} columns ({})", with_commas(width), layout_.names_of(numeric_)));
    note_unused(file_, layout_, texts_[genes_], numeric_);
    resolve_joined_names(file_, table_.texts[genes_], known_);

    RankTable ranks = {std::move(table_.texts[genes_]), std::vector<ScoreColumn>(width), false};
    for (std::size_t list = 0; list < width; ++list) {
      ranks.lists[list] = {layout_.name_of(numeric_[list]), 0, {}, table_.flaws[list]};
      ranks.lists[list].ranked_by = layout_.columns[numeric_[list]].heading;
      for (std::size_t row = 0; !turned && row < table_.rows; ++row)
        ranks.lists[list].scores.push_back(with_infinity(table_.values[row * width + list]));
    }
    if (!turned) return ranks;
    ranks.store = list_store(width, table_.rows, turned->columns_worth_a_seek(),
                             [turned](std::size_t first, std::size_t count) {
                               std::vector<double> scores = turned->columns(first, count);
                               std::ranges::transform(scores, scores.begin(), with_infinity);
                               return scores;
                             });
    return ranks;
  }

  /// The rows of each list, by its values in the columns that part the table.
  [[nodiscard]] std::map<Names, Indices> rows_of_lists() const {
    std::map<Names, Indices> lists;
    Names values(lists_.size());
    for (std::size_t row = 0; row < table_.rows; ++row) {
      for (std::size_t i = 0; i < lists_.size(); ++i) values[i] = table_.texts[lists_[i]][row];
      lists[values].push_back(row);
    }
    return lists;
  }

  RankTable read_scores(const Indices& parting) {
    Scores scores(file_, layout_, numeric_);
    read_rows(parting, scores.columns());
    scores.choose(table_);
    announce(scores.description());
    const InputOptions& options = file_.options();
    const bool is_plain = lists_.empty() && options.score == "column";
    const auto flaw = scores.flaw(table_);
    if (flaw && !is_plain) throw InputError(*flaw);
    Names& ids = table_.texts[genes_];
    resolve_joined_names(file_, ids, known_);
    scores.note_zero_p(table_, ids);

    const std::string only_name = is_plain && !options.score_column.empty()
                                      ? layout_.name_of(scores.column())
                                      : stem_of(file_.name(), "ranks");
    RankTable ranks;
    for (const auto& [values, rows] : rows_of_lists()) {
      const std::string name = values.empty() ? only_name : name_of_list(values);
      ranks.lists.push_back({name, ranks.ids.size(), scores.of(table_, ids, rows), flaw,
                             layout_.has_header ? scores.description() : ""});
      for (const std::size_t row : rows) ranks.ids.push_back(std::move(ids[row]));
    }
    return ranks;
  }

  TextFile& file_;
  const Layout& layout_;
  const Vocabulary& known_;
  unsigned threads_;
  const std::filesystem::path& scratch_;
  Indices candidates_;  ///< The columns that may hold the genes.
  Indices numeric_;     ///< The columns that may hold scores.
  Indices texts_;       ///< The columns in table_.texts, starting with candidates_.
  Table table_;
  std::size_t genes_ = 0;  ///< Into texts_.
  Indices lists_;          ///< Into texts_.
};

}  // namespace

RankTable read_ranks(TextFile& file, const Vocabulary& known, unsigned threads,
                     const std::filesystem::path& scratch) {
  Layout layout = read_layout(file, detect_delimiter(file), Header::detect);
  layout.known = &known;
  return RanksReader(file, layout, known, threads, scratch).read();
}

}  // namespace permsea::io

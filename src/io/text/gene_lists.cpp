#include "io/text/gene_lists.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "core/spelling.hpp"
#include "io/text/column_choice.hpp"
#include "io/text/lists.hpp"
#include "io/text/partition.hpp"
#include "io/text/plain_lists.hpp"
#include "io/text/scores.hpp"

namespace permsea::io {
namespace {

InputError nothing_to_choose_by(const Origin& file, const ListInputs& inputs, bool lacks_padj) {
  return lacks_padj ? file.error("`max_padj` finds no one column of adjusted p-values",
                                 "Name it with `padj_column`, or leave `max_padj` out.")
                    : file.error(fmt::format("{} finds no one column of log fold changes",
                                             inputs.min_logfc ? "`min_logfc`" : "`direction`"),
                                 "Head that column logFC, or FoldChange if it holds ratios. Or "
                                 "leave the option out.");
}

/// Clusters are often numbered, and 2 comes before 10.
struct NaturalOrder {
  bool operator()(const Names& one, const Names& other) const {
    const auto key = [](const std::string& name) {
      return std::pair(is_digits(name) ? name.size() : SIZE_MAX, std::string_view(name));
    };
    return std::ranges::lexicographical_compare(one, other, {}, key, key);
  }
};

class TableOfLists {
 public:
  TableOfLists(TextFile& file, const Layout& layout, const ListInputs& inputs,
               const Vocabulary& known)
      : file_(file),
        layout_(layout),
        inputs_(inputs),
        known_(known),
        texts_(candidates_with_genes()),
        numeric_(value_columns(layout, texts_)),
        columns_(file, layout, numeric_, inputs.padj_column, true) {
    Indices numbers = columns_.all();
    const Indices candidates = texts_;
    Indices parting = list_candidates(file, layout);
    if (options().list_columns.empty() && layout.columns.size() == 2) parting = {0, 1};
    for (const std::size_t column : parting) {
      const bool is_result = std::ranges::count(numbers, column) > 0;
      if (std::ranges::count(texts_, column) == 0 &&
          (!is_result || !options().list_columns.empty()))
        texts_.push_back(column);
    }
    if (numbers.empty() && numeric_.size() == 1) numbers = numeric_;
    table_ = read_table(file, layout, texts_, numbers, 1);
    if (columns_.change) take_logs_of_ratios(file, layout, *columns_.change, table_);
    genes_ = choose_genes(file, layout, candidates, table_, known);
    lists_ = parting_columns();
  }

  std::vector<GeneList> lists() && {
    announce();
    warn_of_other_genes();
    const std::vector<bool> kept = chosen_rows();
    doubt_if_unfiltered(kept);
    mention_directions(kept);
    Names& ids = table_.texts[genes_];
    const bool has_list_a_row = lists_whole_in_cells();
    if (!has_list_a_row) resolve_joined_names(file_, ids, known_);

    std::map<Names, Names, NaturalOrder> genes_of;
    Names values(lists_.size());
    for (std::size_t row = 0; row < table_.rows; ++row) {
      for (std::size_t i = 0; i < lists_.size(); ++i) values[i] = table_.texts[lists_[i]][row];
      Names& genes = genes_of[values];
      if (!kept[row]) continue;
      has_list_a_row ? add_names(ids[row], known_, genes) : genes.push_back(std::move(ids[row]));
    }
    std::vector<GeneList> all;
    all.reserve(genes_of.size());
    for (auto& [key, genes] : genes_of) all.push_back({name_of_list(key), std::move(genes)});
    return all;
  }

 private:
  [[nodiscard]] const InputOptions& options() const { return file_.options(); }

  /// Numbered clusters must not be taken for Entrez ids.
  [[nodiscard]] Indices candidates_with_genes() const {
    Indices candidates = gene_candidates(file_, layout_, known_);
    if (candidates.size() > 1 && is_list_heading(layout_.columns[candidates.back()].heading))
      candidates.pop_back();
    return candidates;
  }

  [[nodiscard]] Partition partition_by(std::size_t text) const {
    NameIndex values;
    return Partition::by(table_.rows,
                         [&](std::size_t row) { return values.add(table_.texts[text][row]); });
  }

  /// As in a table with a row for each cluster, and "CD3D, CD3E, IL7R" beside it.
  [[nodiscard]] bool lists_whole_in_cells() const {
    const auto is_list = [](const std::string& cell) {
      return parts_of(cell, " ,;").size() > 2 && cell.find("//") == cell.npos;
    };
    return most_fit(table_.texts[genes_], is_list);
  }

  /// Unlike ranked lists, markers need share no gene, so here headings come before repeats.
  [[nodiscard]] Indices parting_columns() const {
    if (!options().list_columns.empty())
      return choose_lists(file_, layout_, texts_, table_, genes_);
    Indices headed;
    Partition lists = Partition::whole(table_.rows);
    for (std::size_t text = 0; text < texts_.size(); ++text) {
      if (text == genes_ || !could_name_lists(text)) continue;
      Partition finer = lists.crossed(partition_by(text));
      if (headed.empty() || finer.count() > lists.count()) headed.push_back(text);
      lists = std::move(finer);
    }
    return headed.empty() ? choose_lists(file_, layout_, texts_, table_, genes_) : headed;
  }

  [[nodiscard]] bool could_name_lists(std::size_t text) const {
    const Column& column = layout_.columns[texts_[text]];
    const std::string& heading = column.heading;
    if (column.holds == Column::Holds::numbers && !holds_whole_numbers(column)) return false;
    if (heading_is(heading, {"cluster"})) return true;
    if (2 * partition_by(text).count() > table_.rows && !lists_whole_in_cells()) return false;
    const bool is_only_other =
        layout_.columns.size() == 2 && column.holds == Column::Holds::text &&
        !says_any(heading, {"chr", "type", "desc", "strand", "signif", "species"});
    return is_only_other || is_list_heading(heading) ||
           says_any(heading, {"cluster", "module", "leiden", "louvain"});
  }

  void announce() const {
    const std::string parting = layout_.names_of(picked(texts_, lists_));
    file_.note("chosen-columns",
               fmt::format("genes from {}, {}", layout_.name_of(texts_[genes_]),
                           lists_.empty() ? "as one list" : "one list for each " + parting));
  }

  /// As under the headings up_symbol and down_symbol.
  void warn_of_other_genes() const {
    if (!options().id_column.empty()) return;
    for (std::size_t text = 0; text < texts_.size(); ++text) {
      const Column& column = layout_.columns[texts_[text]];
      if (!is_gene_heading(column.heading) && column.holds != Column::Holds::text) continue;
      NameIndex others;
      std::size_t filled = 0;
      for (std::size_t row = 0; row < table_.rows; ++row) {
        const std::string& name = table_.texts[text][row];
        filled += name.empty() ? 0 : 1;
        if (known_.has(name) && loose_key(name) != loose_key(table_.texts[genes_][row]))
          others.add(name);
      }
      if (2 * others.size() <= filled || std::ranges::count(lists_, text) > 0) continue;
      file_.warn("other-genes", fmt::format("{} holds other genes, which are not used; `id_column` "
                                            "chooses a column, and `all_columns` tests each",
                                            layout_.name_of(texts_[text])));
    }
  }

  /// In the rows that are `kept`. Empty if there is no such column, or it cannot be read, as it
  /// only matters for a warning.
  [[nodiscard]] std::vector<double> kept_values(std::optional<std::size_t> column,
                                                const std::vector<bool>& kept) const {
    if (!column || table_.flaws[table_.index_of(*column)]) return {};
    return picked(table_.values_of(*column),
                  indices_where(table_.rows, [&](std::size_t row) { return kept[row]; }));
  }

  [[nodiscard]] std::vector<bool> chosen_rows() const {
    std::vector<bool> kept(table_.rows, true);
    std::string rules;
    const auto keep = [&](std::optional<std::size_t> column, const std::string& rule, auto passes) {
      if (!column) throw nothing_to_choose_by(file_, inputs_, inputs_.max_padj && !columns_.padj);
      const std::vector<double> cells = table_.values_of(*column);
      for (std::size_t row = 0; row < table_.rows; ++row)
        kept[row] = kept[row] && passes(cells[row]);
      rules += fmt::format("{}{} {}", rules.empty() ? "" : " and ", layout_.name_of(*column), rule);
    };
    if (const auto most = inputs_.max_padj)
      keep(columns_.padj, fmt::format("at most {}", *most), [&](double p) { return p <= *most; });
    if (const auto least = inputs_.min_logfc) {
      keep(columns_.change, fmt::format("at least {} from 0", *least),
           [&](double change) { return std::abs(change) >= *least; });
    }
    if (!inputs_.direction.empty()) {
      const bool up = inputs_.direction == "up";
      keep(columns_.change, up ? "above 0" : "below 0",
           [&](double change) { return up ? change > 0 : change < 0; });
    }
    if (inputs_.chooses_rows()) {
      file_.note("chosen-rows",
                 fmt::format("{} of {} kept, with {}", with_commas(std::ranges::count(kept, true)),
                             counted(table_.rows, "row"), rules));
    }
    return kept;
  }

  void doubt_if_unfiltered(const std::vector<bool>& kept) const {
    if (inputs_.max_padj) return;
    const auto significance = columns_.significance();
    if (!significance) return doubt_if_ranking(kept);
    const std::vector<double> p = kept_values(significance, kept);
    const std::size_t unchosen =
        std::ranges::count_if(p, [](double value) { return !(value <= clearly_insignificant); });
    if (4 * unchosen <= p.size()) return;
    file_.doubt(
        "unfiltered-table",
        fmt::format(
            "every row would count as a chosen gene, but {} of {} have a {} above {} or none",
            with_commas(unchosen), with_commas(p.size()), layout_.name_of(*significance),
            clearly_insignificant),
        fmt::format("{}, or test the whole table with permsea preranked.",
                    columns_.padj ? "Keep the significant ones with `max_padj=0.05`"
                                  : "Keep only the significant ones"));
  }

  /// The scores of chosen genes keep away from 0.
  void doubt_if_ranking(const std::vector<bool>& kept) const {
    if (table_.numbers.size() != 1) return;
    std::vector<double> scores = kept_values(table_.numbers[0], kept);
    std::erase_if(scores, [](double score) { return !std::isfinite(score); });
    if (scores.size() < 200 || std::ranges::min(scores) >= 0) return;
    for (double& score : scores) score = std::abs(score);
    std::ranges::sort(scores);
    if (scores[scores.size() / 50] > 0.2 * scores[scores.size() / 2]) return;
    file_.doubt("unfiltered-table",
                fmt::format("every row would count as a chosen gene, but {} runs right through 0, "
                            "as in a whole ranking",
                            layout_.name_of(table_.numbers[0])),
                "Test that with permsea preranked.");
  }

  /// Seurat and scanpy also list the genes that a cluster lacks, which are no markers of it.
  void mention_directions(const std::vector<bool>& kept) const {
    const std::vector<double> changes = kept_values(columns_.change, kept);
    const std::size_t up = std::ranges::count_if(changes, [](double change) { return change > 0; });
    const std::size_t down =
        std::ranges::count_if(changes, [](double change) { return change < 0; });
    if (up == 0 || down == 0) return;
    const std::string text = fmt::format(
        "{} with a positive fold change and {} with a negative one are tested together; "
        "`direction=up` keeps only the first",
        counted(up, "row"), with_commas(down));
    lists_.empty() ? file_.note("both-directions", text) : file_.warn("both-directions", text);
  }

  TextFile& file_;
  const Layout& layout_;
  const ListInputs& inputs_;
  const Vocabulary& known_;
  Indices texts_;  ///< The columns in table_.texts, starting with those that may hold the genes.
  Indices numeric_;
  ResultColumns columns_;
  Table table_;
  std::size_t genes_ = 0;  ///< Into texts_.
  Indices lists_;          ///< Into texts_.
};

}  // namespace

std::vector<GeneList> read_gene_lists(TextFile& file, const ListInputs& inputs,
                                      const Vocabulary& background) {
  const char delimiter = detect_delimiter(file);
  PlainLists plain(file, delimiter, background);
  std::vector<GeneList> lists;
  if (auto read = plain.read()) {
    if (inputs.chooses_rows())
      throw nothing_to_choose_by(file, inputs, inputs.max_padj.has_value());
    lists = std::move(*read);
    for (GeneList& list : lists) resolve_joined_names(file, list.genes, background);
  } else {
    Layout layout = read_layout(file, delimiter, plain.header());
    layout.known = &background;
    lists = TableOfLists(file, layout, inputs, background).lists();
  }
  for (GeneList& list : lists) {
    if (list.name.empty()) list.name = stem_of(file.name(), "genes");
  }
  return lists;
}

}  // namespace permsea::io

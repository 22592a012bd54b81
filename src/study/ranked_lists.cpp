// Tables of scores to contrasts: missing, infinite and repeated scores, and lists over different
// genes.
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <map>

#include "core/limits.hpp"
#include "core/parallel.hpp"

#include "core/repeated_notices.hpp"
#include "study/assembly.hpp"
#include "study/gene_rows.hpp"
#include "study/list_checks.hpp"
#include "study/match.hpp"
#include "study/selection.hpp"

namespace permsea::study {
namespace {

constexpr double absent = std::numeric_limits<double>::quiet_NaN();
constexpr double heavy_ties = 0.1;  ///< The share of genes that repeat another's score.

struct List {
  Contrast contrast;      ///< Its scores follow the genes of its own table, until they are pooled.
  std::size_t table = 0;  ///< Into Assembly::named.
  std::string subject;    ///< How messages name it.
  std::map<std::string, std::string> warnings;  ///< By code.
  std::optional<InputError> flaw;
};

/// What is known of a table once its lists have been looked at.
struct AdoptedTable {
  // These three are set only if its lists are stored.
  std::shared_ptr<const ListStore> store = {};
  Names ids = {};
  std::shared_ptr<const GeneRows> rows = {};

  std::vector<std::uint8_t> scored = {};  ///< By gene: whether any usable list has a score for it.
  Numbers places = {};                    ///< Of its genes in the study; empty where nothing moves.
};

/// Notes the missing scores, and puts the infinite ones just beyond the largest finite magnitude.
void tame(ScoreColumn& ranked, const Names& ids, const GeneRows& rows, List& list) {
  double largest = 0;
  Names unscored;
  Names unbounded;
  for (std::size_t i = 0; i < ranked.scores.size(); ++i) {
    const double score = ranked.scores[i];
    if (rows.gene_of(ranked.first_row + i) == unmatched) continue;
    if (std::isfinite(score)) {
      largest = std::max(largest, std::abs(score));
    } else {
      (std::isnan(score) ? unscored : unbounded).push_back(ids[ranked.first_row + i]);
    }
  }
  if (!unscored.empty()) {
    list.warnings["missing-scores"] = fmt::format(
        "{} with no score left out: {}", counted(unscored.size(), "row"), examples(unscored));
  }
  if (unbounded.empty()) return;
  const double edge = largest > 0 ? std::nextafter(largest, std::numeric_limits<double>::max()) : 1;
  for (double& score : ranked.scores) {
    if (std::isinf(score)) score = std::copysign(edge, score);
  }
  list.warnings["infinite-scores"] =
      fmt::format("{} kept at the ends of the list, with size {:.6g}: {}",
                  counted(unbounded.size(), "infinite score"), edge, examples(unbounded));
}

/// By hashing, as sorting a thousand lists would take longer than reading them.
std::size_t distinct_scores(const std::vector<double>& scores) {
  const int bits = std::bit_width(3 * scores.size() | 1);
  std::vector<double> slots(std::size_t{1} << bits, absent);
  std::size_t distinct = 0;
  for (const double score : scores) {
    if (std::isnan(score)) continue;
    std::size_t slot = std::bit_cast<std::uint64_t>(score) * 0x9E3779B97F4A7C15U >> (64 - bits);
    while (slots[slot] != score && !std::isnan(slots[slot])) slot = (slot + 1) & (slots.size() - 1);
    distinct += slots[slot] == score ? 0 : 1;
    slots[slot] = score;
  }
  return distinct;
}

void judge(List& list, const Assembly& assembly) {
  const std::vector<double>& scores = list.contrast.scores;
  const std::size_t count = list_size(list.contrast);
  const std::size_t distinct = distinct_scores(scores);
  if (distinct < 2) {
    throw InputError(
        fmt::format("{}: {}, so there is nothing to rank", list.subject,
                    count == 0 ? "no gene has a score" : "every gene has the same score"),
        "Check the scores, or choose another column with `score_column`. For chosen genes with no "
        "scores, use permsea overlap.");
  }
  if (count - distinct > heavy_ties * count) {
    list.warnings["heavy-ties"] = fmt::format(
        "{} have only {} distinct scores; ties cost power, and names order them in a leading edge",
        counted(count, "gene"), with_commas(distinct));
  }
  if (const auto doubt = doubt_of_list(list.contrast, assembly.options.alternative)) {
    const auto refusal =
        assembly.notices.refusal(doubt->code, list.subject, doubt->cause, doubt->remedy);
    if (refusal) throw InputError(*refusal);
    list.warnings[doubt->code] = doubt->cause;
  }
  const bool any_negative = std::ranges::any_of(scores, [](double s) { return s < 0; });
  if (!any_negative || std::ranges::none_of(scores, [](double s) { return s > 0; })) {
    list.warnings["one-signed"] = fmt::format(
        "all scores are {} or zero; if they have no direction, consider `alternative={}`",
        any_negative ? "negative" : "positive", any_negative ? "less" : "greater");
  }
}

void score_genes(ScoreColumn ranked, const Names& ids, const GeneRows& rows, List& list) {
  tame(ranked, ids, rows, list);
  const auto score_of = [&](std::size_t row) {
    const std::size_t i = row - ranked.first_row;
    return i < ranked.scores.size() ? ranked.scores[i] : absent;
  };
  std::vector<double>& scores = list.contrast.scores;
  scores.assign(rows.genes().size(), absent);
  std::vector<std::uint8_t> times_met(scores.size());
  std::vector<double> scratch;
  for (std::size_t i = 0; i < ranked.scores.size(); ++i) {
    const std::uint32_t gene = rows.gene_of(ranked.first_row + i);
    if (gene == unmatched || times_met[gene] == 2) continue;
    const double score =
        ++times_met[gene] == 1 ? ranked.scores[i] : rows.merged(gene, score_of, scratch);
    scores[gene] = score + 0.0;  // Turns -0 to 0.
  }
}

/// Looks at every list. A stored one then gives up its scores, until they are fetched.
AdoptedTable adopt_table(RankTable table, Assembly& assembly, Notices& notices,
                         std::vector<List>& lists) {
  const std::string& name = table.origin;
  GeneRows rows(table.ids, assembly, name, notices);
  if (!table.store) limits::values.check(table.lists.size() * rows.genes().size(), name);
  const bool share_rows = table.lists.back().first_row == 0;
  if (share_rows) rows.warn_of_repeats(notices);

  const std::size_t first = lists.size();
  lists.resize(first + table.lists.size());
  std::vector<std::vector<std::uint8_t>> scored(
      std::clamp<std::size_t>(table.lists.size(), 1, assembly.threads),
      std::vector<std::uint8_t>(rows.genes().size()));
  parallel_for(table.lists.size(), scored.size(), [&](std::size_t index, unsigned thread) {
    ScoreColumn& ranked = table.lists[index];
    List& list = lists[first + index];
    list.contrast.name = ranked.name;
    list.contrast.ranked_by = ranked.ranked_by;
    list.contrast.positive = "top of the list";
    list.contrast.negative = "bottom of the list";
    list.contrast.weight = table.order_only ? 0 : assembly.options.weight;
    list.table = assembly.named.size();
    list.subject = table.lists.size() == 1 ? name : fmt::format("{}, list {}", name, ranked.name);
    list.flaw = ranked.flaw;
    if (list.flaw) return;
    if (!share_rows) {
      list.warnings["repeated-ids"] =
          rows.repeats(ranked.first_row, ranked.first_row + ranked.scores.size());
    }
    if (table.store) ranked.scores = table.store->read(index, 1);
    score_genes(std::move(ranked), table.ids, rows, list);
    std::vector<double>& scores = list.contrast.scores;
    try {
      judge(list, assembly);
      std::ranges::transform(
          scores, scored[thread], scored[thread].begin(),
          [](double score, std::uint8_t any) { return any | !std::isnan(score); });
    } catch (const InputError& error) {
      list.flaw = error;
    }

    if (table.order_only || assembly.options.alternative != Alternative::two_sided)
      list.warnings["one-signed"].clear();

    if (!table.store) return;
    list.contrast.stored = {std::uint32_t(list.table), std::uint32_t(index),
                            std::uint32_t(list_size(list.contrast))};
    scores = std::vector<double>();
  });
  assembly.named.push_back({name, table.stem, rows.genes()});
  for (const auto& more : scored)
    std::ranges::transform(more, scored[0], scored[0].begin(), std::bit_or());
  if (!table.store) return {.scored = std::move(scored[0])};
  return {table.store, std::move(table.ids), std::make_shared<GeneRows>(std::move(rows)),
          std::move(scored[0])};
}

/// Gives each kind of warning once, for the first list that earns it, and names the others.
void warn_once(const std::vector<List>& lists, Notices& notices) {
  std::map<std::string, std::pair<const List*, Names>> by_code;
  for (const List& list : lists) {
    for (const auto& [code, text] : list.warnings) {
      if (text.empty()) continue;
      auto& [first, others] = by_code[code];
      first == nullptr ? void(first = &list) : others.push_back(list.contrast.name);
    }
  }
  for (const auto& [code, earned] : by_code) {
    const auto& [first, others] = earned;
    notices.warn(code.c_str(), first->subject, first->warnings.at(code) + likewise(others, "list"));
  }
}

/// Moves a list from the genes of its table to the study's `genes`.
void lay_out(std::vector<double>& scores, const AdoptedTable& table, std::size_t genes) {
  if (table.places.empty()) return;
  std::vector<double> pooled(genes, absent);
  for (std::size_t gene = 0; gene < scores.size(); ++gene) {
    if (table.scored[gene] != 0) pooled[table.places[gene]] = scores[gene];
  }
  scores = std::move(pooled);
}

/// Makes the study's genes those that any list scores, and lays every held list out along them.
void pool_genes(std::vector<List>& lists, std::vector<AdoptedTable>& tables,
                const Assembly& assembly, Study& study) {
  for (std::size_t table = 0; table < tables.size(); ++table) {
    Names own;
    for (std::size_t gene = 0; gene < tables[table].scored.size(); ++gene) {
      if (tables[table].scored[gene] != 0) own.push_back(assembly.named[table].genes[gene]);
    }
    Names both;
    std::ranges::set_union(study.genes, own, std::back_inserter(both));
    study.genes = std::move(both);
  }
  const auto is_held = [](const List& list) { return !list.contrast.stored; };
  limits::genes.check(study.genes.size(), "`ranks`");
  limits::values.check(study.genes.size() * std::ranges::count_if(lists, is_held), "`ranks`");

  for (std::size_t table = 0; table < tables.size(); ++table) {
    if (assembly.named[table].genes == study.genes) continue;
    for (const std::string& gene : assembly.named[table].genes) {
      tables[table].places.push_back(std::ranges::lower_bound(study.genes, gene) -
                                     study.genes.begin());
    }
  }
  parallel_for(lists.size(), assembly.threads, [&](std::size_t index, unsigned) {
    List& list = lists[index];
    if (is_held(list)) lay_out(list.contrast.scores, tables[list.table], study.genes.size());
  });
}

void fetch(Contrast& contrast, const std::vector<AdoptedTable>& tables, std::size_t genes) {
  if (!contrast.stored) return;
  const AdoptedTable& table = tables[contrast.stored->table];
  List list;
  score_genes({{}, 0, table.store->read(contrast.stored->column, 1), {}}, table.ids, *table.rows,
              list);
  lay_out(list.contrast.scores, table, genes);
  if (list_size(list.contrast) != contrast.stored->genes) {
    throw InputError(
        fmt::format("the list {} has changed in its file during the run", contrast.name),
        "Leave the file alone until the run has ended.");
  }
  contrast.scores = std::move(list.contrast.scores);
}

}  // namespace

void adopt_ranked_lists(std::vector<RankTable> tables, Assembly& assembly, Study& study) {
  std::vector<List> lists;
  const auto adopted = std::make_shared<std::vector<AdoptedTable>>();
  for_each_input(tables.size(), assembly.notices, [&](std::size_t index, Notices& notices) {
    adopted->push_back(adopt_table(std::move(tables[index]), assembly, notices, lists));
  });
  std::vector<ListName> names;
  names.reserve(lists.size());
  for (List& list : lists) names.push_back({&list.contrast.name, list.table});
  name_uniquely(names, assembly.named, assembly.notices);
  for (const List& list : lists) {
    if (list.flaw) skip(study, list.contrast.name, *list.flaw);
  }
  std::erase_if(lists, [](const List& list) { return list.flaw.has_value(); });
  warn_once(lists, assembly.notices);
  pool_genes(lists, *adopted, assembly, study);
  study.contrasts.reserve(lists.size());
  for (List& list : lists) study.contrasts.push_back(std::move(list.contrast));
  study.fetch_scores = [adopted, genes = study.genes.size()](std::span<Contrast> wanted,
                                                             unsigned threads) {
    parallel_for(wanted.size(), threads,
                 [&](std::size_t i, unsigned) { fetch(wanted[i], *adopted, genes); });
  };
}

}  // namespace permsea::study

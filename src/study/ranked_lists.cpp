// --ranks to contrasts: missing, infinite and repeated scores, and lists over different genes.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>

#include "core/parallel.hpp"
#include "input/limits.hpp"
#include "input/ranks.hpp"
#include "study/digest.hpp"
#include "study/gene_rows.hpp"
#include "study/match.hpp"
#include "study/sources.hpp"

namespace permsea::study {
namespace {

using Names = std::vector<std::string>;

constexpr double absent = std::numeric_limits<double>::quiet_NaN();
constexpr double heavy_ties = 0.1;  ///< The share of genes that repeat another's score.

enum Concern : std::uint8_t { missing, infinite, repeated, tied, one_signed, concerns };

struct List {
  Contrast contrast;     ///< Its scores follow the genes of its own file, until they are pooled.
  std::size_t file = 0;  ///< Into Sources::named.
  std::string subject;   ///< How messages name it.
  std::array<std::string, concerns> warnings;
  std::optional<InputError> flaw;
};

/// Notes the missing scores, and puts the infinite ones just beyond the largest finite magnitude.
void tame(input::RankedList& ranked, const Names& ids, const GeneRows& rows, List& list) {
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
    list.warnings[missing] = fmt::format("{} with no score left out: {}",
                                         counted(unscored.size(), "row"), examples(unscored));
  }
  if (unbounded.empty()) return;
  const double edge = largest > 0 ? std::nextafter(largest, std::numeric_limits<double>::max()) : 1;
  for (double& score : ranked.scores) {
    if (std::isinf(score)) score = std::copysign(edge, score);
  }
  list.warnings[infinite] =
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

void judge(List& list) {
  const std::vector<double>& scores = list.contrast.scores;
  const std::size_t count = std::ranges::count_if(scores, [](double s) { return !std::isnan(s); });
  const std::size_t distinct = distinct_scores(scores);
  if (distinct < 2) {
    throw InputError(
        fmt::format("{}: {}, so there is nothing to rank", list.subject,
                    count == 0 ? "no gene has a score" : "every gene has the same score"),
        "Check the scores, or choose another column with --score-column.");
  }
  if (count - distinct > heavy_ties * count) {
    list.warnings[tied] = fmt::format(
        "{} have only {} distinct scores; ties are ordered by gene name, which can sway results",
        counted(count, "gene"), with_commas(distinct));
  }
  const bool any_negative = std::ranges::any_of(scores, [](double s) { return s < 0; });
  if (!any_negative || std::ranges::none_of(scores, [](double s) { return s > 0; })) {
    list.warnings[one_signed] = fmt::format(
        "all scores are {} or zero; if they have no direction, consider --alternative {}",
        any_negative ? "negative" : "positive", any_negative ? "less" : "greater");
  }
}

void score_genes(input::RankedList ranked, const Names& ids, const GeneRows& rows, List& list) {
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

void read_file(Sources& sources, const std::string& path, Notices& notices,
               std::vector<List>& lists) {
  std::string name;
  input::RankFile file = sources.read_bytes("ranks", path, [&](input::Bytes& bytes) {
    name = bytes.name();
    input::TextFile text(bytes, notices);
    return read_ranks(text, sources.options.input, sources.gene_column(), sources.threads);
  });
  const GeneRows rows(file.ids, sources.chip_or_null(), sources.options, name, notices);
  input::limits::values.check(file.lists.size() * rows.genes().size(), name);
  const bool share_rows = file.lists.back().first_row == 0;
  if (const std::string repeats = share_rows ? rows.repeats(0, file.ids.size()) : "";
      !repeats.empty()) {
    notices.warn(name + ": " + repeats);
  }

  const std::size_t first = lists.size();
  lists.resize(first + file.lists.size());
  parallel_for(file.lists.size(), sources.threads, [&](std::size_t index, unsigned) {
    input::RankedList& ranked = file.lists[index];
    List& list = lists[first + index];
    list.contrast.name = ranked.name;
    list.contrast.positive = "top of the list";
    list.contrast.negative = "bottom of the list";
    list.contrast.weight = file.order_only ? 0 : sources.options.weight;
    list.file = sources.named.size();
    list.subject = file.lists.size() == 1 ? name : fmt::format("{}, list {}", name, ranked.name);
    list.flaw = ranked.flaw;
    if (list.flaw) return;
    if (!share_rows) {
      list.warnings[repeated] =
          rows.repeats(ranked.first_row, ranked.first_row + ranked.scores.size());
    }
    score_genes(std::move(ranked), file.ids, rows, list);
    try {
      judge(list);
    } catch (const InputError& error) {
      list.flaw = error;
    }
    if (file.order_only) list.warnings[one_signed].clear();
  });
  sources.named.push_back({name, rows.genes()});
}

/// Gives each kind of warning once, for the first list that earns it, and names the others.
void warn_once(const std::vector<List>& lists, Notices& notices) {
  for (std::size_t concern = 0; concern < concerns; ++concern) {
    std::string text;
    Names others;
    for (const List& list : lists) {
      if (list.warnings[concern].empty()) continue;
      if (text.empty()) {
        text = list.subject + ": " + list.warnings[concern];
      } else {
        others.push_back(list.contrast.name);
      }
    }
    if (!text.empty()) notices.warn(text + likewise(others, "list"));
  }
}

/// Lists that share a name get their file's path before it and then, if need be, a number after.
void name_uniquely(std::vector<List>& lists, const Sources& sources) {
  input::NameIndex names;
  std::vector<std::size_t> uses(lists.size());
  for (const List& list : lists) ++uses[names.add(list.contrast.name)];
  input::NameIndex taken = names;
  Names renamed;
  for (List& list : lists) {
    std::string& name = list.contrast.name;
    std::size_t& count = uses[names.add(name)];
    if (count == 1) continue;
    const std::string& file = sources.named[list.file].file;
    const std::string base = sources.named.size() == 1          ? name
                             : name == input::stem_of(file, "") ? file
                                                                : fmt::format("{}:{}", file, name);
    name = base;
    for (std::size_t number = 1; taken.find(name); ++number)
      name = fmt::format("{}.{}", base, number);
    taken.add(name);
    renamed.push_back(name);
  }
  if (!renamed.empty()) {
    sources.notices.note(fmt::format("{} renamed, as they shared a name: {}",
                                     counted(renamed.size(), "list"), examples(renamed)));
  }
}

/// Makes the study's genes those that any list scores, and lays every list out along them.
void pool_genes(std::vector<List>& lists, const Sources& sources, Study& study) {
  std::vector<std::vector<std::uint8_t>> scored;
  for (const NamedGenes& file : sources.named) scored.emplace_back(file.genes.size());
  for (const List& list : lists) {
    std::ranges::transform(list.contrast.scores, scored[list.file], scored[list.file].begin(),
                           [](double score, std::uint8_t any) { return any | !std::isnan(score); });
  }
  for (std::size_t file = 0; file < scored.size(); ++file) {
    Names own;
    for (std::size_t gene = 0; gene < scored[file].size(); ++gene) {
      if (scored[file][gene] != 0) own.push_back(sources.named[file].genes[gene]);
    }
    Names both;
    std::ranges::set_union(study.genes, own, std::back_inserter(both));
    study.genes = std::move(both);
  }
  input::limits::genes.check(study.genes.size(), "--ranks");
  input::limits::values.check(study.genes.size() * lists.size(), "--ranks");

  std::vector<std::vector<std::uint32_t>> places(scored.size());  // Empty where nothing moves.
  for (std::size_t file = 0; file < scored.size(); ++file) {
    if (sources.named[file].genes == study.genes) continue;
    for (const std::string& gene : sources.named[file].genes) {
      places[file].push_back(std::ranges::lower_bound(study.genes, gene) - study.genes.begin());
    }
  }
  parallel_for(lists.size(), sources.threads, [&](std::size_t index, unsigned) {
    const std::vector<std::uint32_t>& place = places[lists[index].file];
    if (place.empty()) return;
    std::vector<double>& scores = lists[index].contrast.scores;
    std::vector<double> pooled(study.genes.size(), absent);
    for (std::size_t gene = 0; gene < scores.size(); ++gene) {
      if (!std::isnan(scores[gene])) pooled[place[gene]] = scores[gene];
    }
    scores = std::move(pooled);
  });
}

}  // namespace

void read_ranked_lists(Sources& sources, Study& study) {
  std::vector<List> lists;
  const Names& paths = sources.options.input.ranks;
  for_each_file(paths, sources.notices, [&](std::size_t file, Notices& notices) {
    read_file(sources, paths[file], notices, lists);
  });
  name_uniquely(lists, sources);
  for (const List& list : lists) {
    if (list.flaw) skip(study, list.contrast.name, *list.flaw);
  }
  std::erase_if(lists, [](const List& list) { return list.flaw.has_value(); });
  warn_once(lists, sources.notices);
  pool_genes(lists, sources, study);
  for (List& list : lists) study.contrasts.push_back(std::move(list.contrast));
}

}  // namespace permsea::study

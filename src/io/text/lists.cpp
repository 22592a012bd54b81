#include "io/text/lists.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "core/names.hpp"
#include "core/spelling.hpp"
#include "io/text/column_choice.hpp"
#include "io/text/partition.hpp"

namespace permsea::io {
namespace {

using Holds = Column::Holds;

/// Of the repeats of genes, the share that a column must explain to part the table, and the share
/// below which it is no more than chance. A column of "up" and "down" explains up to a half.
constexpr double convincing = 0.9;
constexpr double by_chance = 0.7;
constexpr std::size_t most_columns = 8;

/// A column of the rows that name a gene.
struct Factor {
  std::size_t text;
  Partition values;
  bool is_headed;
  bool is_numeric;
};

/// Weighs combinations of factors by how many repeats of a key they explain.
class Evidence {
 public:
  /// `distinct_rows` is the number of rows that differ in their key or their scores.
  Evidence(const Partition& key, const std::vector<Factor>& factors, std::size_t distinct_rows)
      : key_(key), factors_(factors), distinct_rows_(distinct_rows) {}

  struct Outcome {
    std::size_t lists;
    std::size_t largest;  ///< The rows of the longest list.
    std::size_t repeats;  ///< Rows whose key has already occurred in their list.
  };

  [[nodiscard]] Partition lists_of(const Indices& combination) const {
    Partition lists = Partition::whole(key_.rows());
    for (const std::size_t factor : combination) lists = lists.crossed(factors_[factor].values);
    return lists;
  }

  Outcome outcome(const Indices& combination) {
    if (const auto found = outcomes_.find(combination); found != outcomes_.end())
      return found->second;
    const Partition lists = lists_of(combination);
    return outcomes_[combination] = {lists.count(), lists.largest(),
                                     key_.rows() - lists.crossed(key_).count()};
  }

  /// The least share that any of its factors explains of the repeats that the others leave.
  double support(const Indices& combination) {
    const Outcome all = outcome(combination);
    double least = 1;
    for (const std::size_t factor : combination) {
      Indices others = combination;
      std::erase(others, factor);
      const Outcome rest = outcome(others);
      const std::size_t explained = rest.repeats - all.repeats;
      if (explained == 0) return 0;
      const double share = static_cast<double>(explained) / rest.repeats;
      if (!factors_[factor].is_headed && !looks_like_lists(factors_[factor], all, explained))
        return 0;
      least = std::min(
          least, factors_[factor].is_headed && share > 0.5 ? std::max(share, convincing) : share);
    }
    return least;
  }

 private:
  /// Probes and rounded statistics also tell a gene's rows apart, but into very short lists; and a
  /// join with annotation repeats the scores along with the genes.
  [[nodiscard]] bool looks_like_lists(const Factor& factor, const Outcome& all,
                                      std::size_t explained) const {
    const std::size_t rows = key_.rows();
    const std::size_t mean_length = rows / all.lists;
    const bool are_long =
        mean_length >= 3 && mean_length >= key_.count() / (factor.is_numeric ? 5 : 200);
    const bool are_many =
        explained >= 20 || (explained >= 3 && 2 * explained >= rows - all.largest);
    const bool are_copies = distinct_rows_ == key_.count() && 2 * mean_length < key_.count();
    return are_long && are_many && !are_copies;
  }

  const Partition& key_;
  const std::vector<Factor>& factors_;
  std::size_t distinct_rows_;
  std::map<Indices, Outcome> outcomes_;
};

/// Every choice of one, two or three of `factors`.
std::vector<Indices> combinations_of(const Indices& factors) {
  std::vector<Indices> all = {{}};
  for (const std::size_t factor : factors) {
    for (std::size_t i = 0, before = all.size(); i < before; ++i) {
      if (all[i].size() == 3) continue;
      Indices longer = all[i];
      longer.push_back(factor);
      all.push_back(std::move(longer));
    }
  }
  all.erase(all.begin());
  return all;
}

std::size_t distinct_rows(const Table& table, const Indices& rows, const Partition& key) {
  if (table.flaws.empty()) return rows.size();
  std::vector<std::pair<std::uint32_t, double>> pairs;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const double score = table.values[rows[i] * (table.values.size() / table.rows)];
    pairs.emplace_back(key.class_of(i), std::isnan(score) ? 0 : score);
  }
  std::ranges::sort(pairs);
  return std::unique(pairs.begin(), pairs.end()) - pairs.begin();
}

/// The factors whose values the rows of `key` repeat across, as indices into Table::texts.
Indices explain_repeats(const Origin& file, Evidence& evidence, const std::vector<Factor>& factors,
                        const std::function<std::string(std::size_t)>& name_of_text) {
  const std::size_t repeats = evidence.outcome({}).repeats;
  Indices useful = first_indices(factors.size());
  std::erase_if(useful, [&](std::size_t i) { return evidence.outcome({i}).repeats == repeats; });
  std::ranges::stable_sort(useful, {}, [&](std::size_t i) {
    return std::pair(!factors[i].is_headed, factors[i].is_numeric);
  });
  useful.resize(std::min(useful.size(), most_columns));
  std::ranges::sort(useful);

  std::vector<Indices> combinations;
  for (const Indices& combination : combinations_of(useful)) {
    // A factor adds nothing where a part of the combination leaves no repeat.
    const auto suffices = [&](std::size_t i) { return evidence.outcome({i}).repeats == 0; };
    if (combination.size() > 1 && std::ranges::any_of(combination, suffices)) continue;
    if (evidence.support(combination) >= by_chance) combinations.push_back(combination);
  }
  if (combinations.empty()) return {};

  const auto name_of = [&](std::size_t i) {
    std::string names;
    for (const std::size_t factor : combinations[i])
      names += (names.empty() ? "" : " with ") + name_of_text(factors[factor].text);
    return names;
  };
  const auto headed_share = [&](std::size_t i) {
    const auto is_headed = [&](std::size_t factor) { return factors[factor].is_headed; };
    return static_cast<double>(std::ranges::count_if(combinations[i], is_headed)) /
           combinations[i].size();
  };
  const Question question = {
      "which columns part it into lists",
      "Name each with `list_column`, or pass `list_column=none` for one list."};
  const std::size_t chosen =
      Choice(first_indices(combinations.size()))
          .prefer([&](std::size_t i) { return evidence.support(combinations[i]) >= convincing; })
          .prefer(
              [&](std::size_t i) { return repeats - evidence.outcome(combinations[i]).repeats; })
          .prefer([&](std::size_t i) { return 1.0 / evidence.outcome(combinations[i]).lists; })
          .prefer([&](std::size_t i) { return 1.0 / combinations[i].size(); })
          .prefer(headed_share)
          .decide(file, question, name_of, [&](std::size_t one, std::size_t other) {
            return evidence.lists_of(combinations[one])
                .refines(evidence.lists_of(combinations[other]));
          });
  if (evidence.support(combinations[chosen]) < convincing) {
    throw file.error(fmt::format("cannot tell if it is one list or several: genes repeat across "
                                 "the values of {}, but also within them",
                                 name_of(chosen)),
                     question.remedy);
  }
  Indices texts;
  for (const std::size_t factor : combinations[chosen]) texts.push_back(factors[factor].text);
  return texts;
}

/// Tables of markers may have no gene in two lists, and then only their headings tell.
std::optional<std::size_t> cluster_column(const Layout& layout) {
  if (const auto cluster = layout.find({"cluster"})) return cluster;
  return layout.find({"logfoldchanges"}) ? layout.find({"group"}) : std::nullopt;
}

}  // namespace

Indices list_candidates(const Origin& file, const Layout& layout) {
  const InputOptions& options = file.options();
  Indices candidates;
  file.applies("`list_column`");
  if (options.list_columns == Names{"none"}) return candidates;
  for (const std::string& name : options.list_columns) {
    candidates.push_back(named_column(file, layout, name, "`list_column`"));
  }
  if (!candidates.empty() || layout.columns.size() < 3) return candidates;
  constexpr std::size_t widest_results = 64;
  const bool numbers_are_scores = options.all_columns || layout.columns.size() > widest_results;
  return indices_where(layout.columns.size(), [&](std::size_t index) {
    const Column& column = layout.columns[index];
    return column.holds == Holds::text || is_list_heading(column.heading) ||
           (column.holds == Holds::numbers && !numbers_are_scores && could_be_levels(column));
  });
}

std::string name_of_list(const Names& values) {
  std::string name;
  for (const std::string& value : values)
    name.append(name.empty() ? "" : "_").append(value.empty() ? "NA" : value);
  return name;
}

Indices choose_lists(const Origin& file, const Layout& layout, const Indices& texts,
                     const Table& table, std::size_t genes) {
  const auto text_of = [&](std::size_t column) -> std::size_t {
    return std::ranges::find(texts, column) - texts.begin();
  };
  if (!file.options().list_columns.empty()) {
    Indices named = list_candidates(file, layout);
    std::ranges::transform(named, named.begin(), text_of);
    return named;
  }
  if (texts.size() == 1) return {};
  Indices rows = first_indices(table.rows);
  std::erase_if(rows, [&](std::size_t row) { return names_no_gene(table.texts[genes][row]); });
  const auto partition_by = [&](std::size_t text) {
    NameIndex values;
    return Partition::by(rows.size(),
                         [&](std::size_t i) { return values.add(table.texts[text][rows[i]]); });
  };

  std::vector<Partition> keys = {partition_by(genes)};
  std::vector<Factor> factors;
  for (std::size_t text = 0; text < texts.size() && keys[0].count() < rows.size(); ++text) {
    if (text == genes) continue;
    const Column& column = layout.columns[texts[text]];
    Partition values = partition_by(text);
    if (values.count() > keys[0].count() && values.count() < rows.size() &&
        values.refines(keys[0])) {
      keys.push_back(std::move(values));  // Probes, which repeat only across lists.
    } else if (is_list_heading(column.heading) || 3 * values.count() <= rows.size()) {
      factors.push_back(
          {text, std::move(values), is_list_heading(column.heading), column.holds != Holds::text});
    }
  }
  std::ranges::stable_sort(keys, std::greater(), &Partition::count);
  for (const Partition& key : keys) {
    if (factors.empty()) break;
    Evidence evidence(key, factors, distinct_rows(table, rows, key));
    Indices found = explain_repeats(file, evidence, factors,
                                    [&](std::size_t text) { return layout.name_of(texts[text]); });
    if (!found.empty()) return found;
  }
  const std::size_t cluster = text_of(cluster_column(layout).value_or(layout.columns.size()));
  return cluster < texts.size() && cluster != genes ? Indices{cluster} : Indices{};
}

}  // namespace permsea::io

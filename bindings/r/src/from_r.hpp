// R's values to the library's arguments. The R code has checked their types, and made all text
// UTF-8 without NA. Numbers are viewed where they lie.
#pragma once

#include <cpp11.hpp>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "permsea/overlap.hpp"
#include "permsea/permsea.hpp"
#include "permsea/score.hpp"

namespace permsea::r {

using Names = std::vector<std::string>;

inline Names texts_of(SEXP value) {
  if (Rf_isNull(value)) return {};
  // R may fill a vector only when it is first looked at, and so may fail here.
  const std::span cells(cpp11::safe[STRING_PTR_RO](value), Rf_xlength(value));
  Names texts;
  texts.reserve(cells.size());
  for (SEXP cell : cells) texts.emplace_back(CHAR(cell));
  return texts;
}

inline std::span<const double> doubles_of(SEXP value) {
  return {cpp11::safe[REAL_RO](value), std::size_t(Rf_xlength(value))};
}

inline std::span<const int> integers_of(SEXP value) {
  if (Rf_isNull(value)) return {};
  return {cpp11::safe[INTEGER_RO](value), std::size_t(Rf_xlength(value))};
}

/// What gene_table() makes in R.
class Table {
 public:
  explicit Table(const cpp11::list& table)
      : ids_(texts_of(table["ids"])),
        columns_(texts_of(table["columns"])),
        genes_(texts_of(table["genes"])),
        ranked_by_(texts_of(table["ranked_by"])),
        matrix_{doubles_of(table["values"]), Order::column_major, integers_of(table["offsets"]),
                integers_of(table["indices"])} {}

  [[nodiscard]] GeneTable view() const {
    return {ids_, columns_, matrix_, genes_, ranked_by_.empty() ? "" : ranked_by_.front()};
  }

 private:
  Names ids_, columns_, genes_, ranked_by_;
  MatrixView matrix_;
};

/// What sheet_columns() makes in R.
class Samples {
 public:
  explicit Samples(const cpp11::list& columns) {
    for (const cpp11::list column : columns) {
      SampleColumn& added = columns_.emplace_back();
      added.name = texts_of(column["name"]).at(0);
      if (TYPEOF(column["values"]) == REALSXP) {
        added.values = doubles_of(column["values"]);
      } else {
        added.values = texts_.emplace_back(texts_of(column["values"]));
        added.levels = texts_.emplace_back(texts_of(column["levels"]));
      }
    }
  }
  Samples(const Samples&) = delete;
  Samples& operator=(const Samples&) = delete;

  [[nodiscard]] std::span<const SampleColumn> view() const { return columns_; }

 private:
  std::vector<Names> texts_;
  std::vector<SampleColumn> columns_;
};

/// What flat_sets() makes in R, as GeneSets or GeneLists.
template <class Group>
std::vector<Group> groups_of(const cpp11::list& flat) {
  Names names = texts_of(flat["names"]);
  Names members = texts_of(flat["members"]);
  std::vector<Group> groups;
  auto next = std::make_move_iterator(members.begin());
  for (const int size : integers_of(flat["sizes"])) {
    groups.push_back({std::move(names[groups.size()]), Names(next, next + size)});
    next += size;
  }
  return groups;
}

/// What close_sets() makes in R.
inline std::vector<GeneSet> sets_of(const cpp11::list& flat) {
  std::vector<GeneSet> sets = groups_of<GeneSet>(flat);
  const Names collections = texts_of(flat["collections"]);
  for (std::size_t set = 0; set < collections.size(); ++set)
    sets.at(set).collection = collections[set];
  return sets;
}

/// What checked_options() makes in R. An option that is absent or NULL keeps its default.
class GivenOptions {
 public:
  explicit GivenOptions(SEXP options) : options_(options) {}

  template <class Value>
  void read(const char* name, Value& target) const {
    SEXP value = options_[name];
    if (Rf_isNull(value)) return;
    if constexpr (std::is_same_v<Value, Names>) {
      target = texts_of(value);
    } else if constexpr (std::is_same_v<Value, std::string>) {
      target = texts_of(value).at(0);
    } else {
      target = static_cast<Value>(doubles_of(value)[0]);
    }
  }

  template <class Value>
  void read(const char* name, std::optional<Value>& target) const {
    if (!Rf_isNull(options_[name])) read(name, target.emplace());
  }

  /// Throws InputError if the option is none of `choices`.
  template <class Choice, class Target>
  void choose(const char* name, Target& target,
              std::initializer_list<std::pair<std::string_view, Choice>> choices) const {
    if (Rf_isNull(options_[name])) return;
    const std::string given = texts_of(options_[name]).at(0);
    std::string listed;
    for (const auto& [spelling, choice] : choices) {
      if (spelling == given) {
        target = choice;
        return;
      }
      listed.append(listed.empty() ? "" : ", ").append(spelling);
    }
    throw InputError("`" + std::string(name) + "=" + given + "` is not allowed",
                     "Choose from: " + listed + ".");
  }

 private:
  cpp11::list options_;
};

/// Those that every analysis has.
void read_matching_options(const GivenOptions& given, auto& options) {
  given.read("min_size", options.min_size);
  given.read("max_size", options.max_size);
  given.choose<Match>("match", options.match, {{"loose", Match::loose}, {"exact", Match::exact}});
}

/// Those that Options and OverlapOptions share.
void read_testing_options(const GivenOptions& given, auto& options) {
  given.read("strict", options.strict);
  given.choose<Adjust>("adjust", options.adjust,
                       {{"pooled", Adjust::pooled}, {"collection", Adjust::collection}});
}

/// Those that Options and ScoreOptions share.
void read_common_options(const GivenOptions& given, auto& options) {
  read_matching_options(given, options);
  given.read("permutations", options.permutations);
  given.read("seed", options.seed);
  given.read("weight", options.weight);
  given.choose<Alternative>("alternative", options.alternative,
                            {{"two-sided", Alternative::two_sided},
                             {"greater", Alternative::greater},
                             {"less", Alternative::less}});
  given.choose<Values>("values", options.values,
                       {{"counts", Values::counts}, {"log", Values::log}});
  const auto choose_merge = [&](const char* name, std::optional<Merge>& rule) {
    given.choose<Merge>(name, rule,
                        {{"absmax", Merge::absmax},
                         {"max", Merge::max},
                         {"min", Merge::min},
                         {"mean", Merge::mean},
                         {"median", Merge::median},
                         {"sum", Merge::sum},
                         {"refuse", Merge::refuse}});
  };
  choose_merge("collapse", options.collapse);
  choose_merge("duplicates", options.duplicates);
}

inline Options options_of(const GivenOptions& given) {
  Options options;
  read_common_options(given, options);
  given.read("keep_null", options.keep_null);
  given.read("refine", options.refine);
  given.read("precision", options.precision);
  read_testing_options(given, options);
  given.choose<Scale>("scale", options.scale, {{"t", Scale::t}, {"unknown", Scale::unknown}});
  given.read("null", options.null);
  given.read("class_column", options.class_column);
  given.read("blocks", options.blocks);
  given.read("contrast", options.contrasts);
  given.read("design", options.design);
  given.read("split", options.split);
  given.choose<Metric>("metric", options.metric,
                       {{"signal2noise", Metric::signal2noise},
                        {"ttest", Metric::ttest},
                        {"diff", Metric::diff},
                        {"ratio", Metric::ratio},
                        {"log2ratio", Metric::log2ratio},
                        {"pearson", Metric::pearson},
                        {"spearman", Metric::spearman}});
  return options;
}

inline OverlapOptions overlap_options_of(const GivenOptions& given) {
  OverlapOptions options;
  read_matching_options(given, options);
  read_testing_options(given, options);
  return options;
}

inline ScoreOptions score_options_of(const GivenOptions& given) {
  ScoreOptions options;
  read_common_options(given, options);
  given.read("max_rank", options.max_rank);
  given.read("bins", options.bins);
  given.choose<ScoreMethod>("method", options.method,
                            {{"ucell", ScoreMethod::ucell},
                             {"aucell", ScoreMethod::aucell},
                             {"ssgsea", ScoreMethod::ssgsea}});
  return options;
}

}  // namespace permsea::r

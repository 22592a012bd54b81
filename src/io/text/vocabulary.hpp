// The identifiers of one file, as evidence of where another file has its own.
#pragma once

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "core/names.hpp"
#include "core/shown_names.hpp"
#include "io/text/choice.hpp"
#include "permsea/options.hpp"

namespace permsea::io {

using Views = std::vector<std::string_view>;

/// Whether `heading` has one of the lower-case `words` in it, in any case.
[[nodiscard]] bool says_any(std::string_view heading,
                            std::initializer_list<std::string_view> words);

/// The trimmed, filled stretches of `cell` between any of `separators`.
[[nodiscard]] Views parts_of(std::string_view cell, std::string_view separators);

/// The names in a cell such as "A///B", "A;B", "A,B" or "A|B"; nothing if it holds only one.
/// A single slash, which also occurs within names, parts them only if `at_slashes`.
[[nodiscard]] Views joined_names(std::string_view cell, bool at_slashes = false);

class Vocabulary {
 public:
  /// Whoever chooses a column by it also puts the symbols beside that column into `found`.
  explicit Vocabulary(Match match = Match::loose, GeneSymbols* found = nullptr)
      : symbols(found), match_(match) {}

  void add(std::string_view name);
  void add_all(const auto& names) {
    for (const std::string_view name : names) add(name);
  }
  /// Whether `name` would match one that was added.
  [[nodiscard]] bool has(std::string_view name) const;
  [[nodiscard]] bool has_exactly(std::string_view name) const {
    return exact_.find(name).has_value();
  }
  /// How many of `names` it has().
  [[nodiscard]] std::size_t count(const auto& names) const {
    return std::ranges::count_if(names, [&](std::string_view name) { return has(name); });
  }
  /// `cell` if it is known, or else the first of its joined names that is; else empty.
  [[nodiscard]] std::string_view known_in(std::string_view cell, bool at_slashes = false) const;

  /// Probes may be numbered in a row, as genes never are.
  bool is_of_probes = false;
  GeneSymbols* symbols;

 private:
  Match match_;
  NameIndex exact_;
  NameIndex keys_;
};

/// Whether `cells` are whole numbers that lie about as close together as row numbers do.
[[nodiscard]] bool counts_rows(const Views& cells);

struct IdColumn {
  std::string name;
  bool is_headed = false;  ///< As a column of genes is.
  Views cells;
};

/// Adds to known.symbols those of `ids`, if these are not symbols and one of `columns` is.
void learn_symbols(const Views& ids, const std::vector<IdColumn>& columns, const Vocabulary& known);

/// The index of the one of `columns` that matches `known` best; the first if none does. Its
/// symbols are learnt.
/// Throws InputError if two match about as well, but give the rows to different genes.
[[nodiscard]] std::size_t best_matching(const Origin& origin, const Question& question,
                                        const std::vector<IdColumn>& columns,
                                        const Vocabulary& known, bool at_slashes = false);

/// Replaces each of `ids` that joins several names by the first of them that is `known`, or does as
/// --joined-names says, and notes it. A row never stands for two genes.
void resolve_joined_names(const Origin& origin, Names& ids, const Vocabulary& known);

/// Each column of text of an AnnData's var, with its heading. The index is the first.
using GeneColumns = std::vector<std::pair<std::string, Names>>;

/// The index, unless another column has over twice as many known genes.
[[nodiscard]] Names best_gene_names(const Origin& origin, const GeneColumns& var,
                                    const Vocabulary& known);

}  // namespace permsea::io

// Data as it was given, in files or in memory, before any cleaning. The `origin` of a table is what
// messages call it: the name of its file, or of an argument.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/collection.hpp"
#include "core/names.hpp"
#include "core/shown_names.hpp"
#include "permsea/error.hpp"

namespace permsea {

struct ScoreColumn {
  std::string name;
  std::size_t first_row = 0;       ///< scores[i] belongs to RankTable::ids[first_row + i].
  std::vector<double> scores;      ///< As written: NaN if missing, and perhaps infinite.
  std::optional<InputError> flaw;  ///< Why this list cannot be used, while others may.
  std::string ranked_by = {};      ///< What the scores are, such as "stat"; empty if not known.
};

/// The scores of a table's lists, left in a file because there are many.
class ListStore {
 public:
  virtual ~ListStore() = default;

  /// As [list][row], for `count` lists from `first`. Safe from any thread, and quickest in order.
  [[nodiscard]] virtual std::vector<double> read(std::size_t first, std::size_t count) const = 0;
};

struct RankTable {
  std::vector<std::string> ids;  ///< One a row, as written: some may be missing or repeated.
  std::vector<ScoreColumn> lists;
  bool order_only = false;  ///< There were no scores; those of the list just count down to 1.
  std::string origin = {};
  std::string stem = {};  ///< The name of a list that is named after its origin.
  /// If set, the lists hold no scores, and each has one here for every row.
  std::shared_ptr<const ListStore> store = {};
};

struct SheetColumn {
  enum class Holds : std::uint8_t { unknown, classes, numbers };

  std::string name;
  std::vector<std::string> cells;    ///< One for each sample, in the order of the matrix.
  Holds holds = Holds::unknown;      ///< Known only where the format states it.
  std::vector<std::string> classes;  ///< Their order, where the format states one.
  /// The order of a categorical column's levels. A model takes the first for its reference.
  std::vector<std::string> categories = {};
  std::optional<InputError> flaw = {};  ///< Why it cannot be used, while the others may.
};

/// What is known of the samples.
struct Sheet {
  std::string origin;
  std::vector<SheetColumn> columns;  ///< Without the sample names.
};

struct Matrix {
  std::vector<std::string> ids;  ///< One a row, as written: some may be missing or repeated.
  std::vector<std::string> samples;
  std::vector<double> values;  ///< [row][sample]; NaN if missing.
  Sheet annotations;
  std::string origin = {};
  bool is_summed = false;  ///< Its values are counts, added up from cells or from transcripts.
};

/// A map from probes or other identifiers to genes.
struct Chip {
  std::string origin;
  NameIndex probes;
  std::vector<std::string> genes;  ///< For each probe; empty if it has none.
};

struct ScreenCells;

/// All the data of one analysis: the sets, and either `ranks` or `expression`.
struct Tables {
  Collection sets;
  std::optional<Chip> chip;
  std::vector<RankTable> ranks;
  Matrix expression;
  Sheet design_matrix;  ///< Numbers for each sample, if given in place of a formula.
  std::shared_ptr<const ScreenCells> screen = {};  ///< Then `expression` has only their features.
  GeneSymbols symbols = {};
};

}  // namespace permsea

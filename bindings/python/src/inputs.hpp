// One call's inputs: paths for the command line's readers, and Python's objects beside them.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "arrays.hpp"
#include "io/cells/cell_input.hpp"
#include "io/load.hpp"

namespace permsea::python {

using Names = std::vector<std::string>;

/// A Series, a data frame of numbers or an array.
struct HeldTable {
  struct RowNames {
    std::string heading;
    Names names;
  };

  std::string origin;
  std::vector<RowNames> rows;  ///< Each index or column of text that could name them.
  Names columns;
  HeldMatrix matrix;
};

/// What an AnnData has besides its table, whose rows are its genes.
struct HeldCells {
  std::string matrix_name;     ///< Such as "layers/counts".
  std::string other_matrices;  ///< The remedy if that is the wrong one.
  std::vector<HeldColumn> obs;
};

struct Inputs {
  io::InputOptions reading;
  io::HeldInputs held;  ///< Its ranks and its expression are made from the next three.
  std::vector<HeldTable> ranks;
  std::optional<HeldTable> expression;
  std::optional<HeldCells> cells;

  /// The columns of the sample sheet whose type says that they hold classes, and their order.
  std::map<std::string, Names> classes;
  bool negate_ranks = false;
  std::map<std::string, std::string>
      collections;  ///< Those that were named, by their sets' origin.

  void name_collections(Collection& sets) const;

  /// Throws InputError.
  [[nodiscard]] io::Loaded load(Mode mode, const Options& options, unsigned threads,
                                Notices& notices) &&;

  /// For `score`. The cells have no names if they are an AnnData's.
  [[nodiscard]] io::CellInput load_cells(Match match, unsigned threads, Notices& notices) &&;

  /// Only the sets, with no data to tell their layout by.
  [[nodiscard]] Collection load_sets(Notices& notices) &&;
};

}  // namespace permsea::python

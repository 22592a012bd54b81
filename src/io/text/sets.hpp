// Gene set files: GMT, GMX, GRP, JSON, GAF, and tables of sets and genes.
#pragma once

#include <optional>

#include "core/collection.hpp"
#include "io/text/grid.hpp"
#include "io/text/text_file.hpp"
#include "io/text/vocabulary.hpp"

namespace permsea::io {

/// The sets tell which column of the data holds genes, and the data then tells the same of the
/// sets. So a file of sets is read in two steps, with the data between them.
class SetFile {
 public:
  /// Reads all of `file`. The sets of a JSON file, which leaves no doubt, go to `collection` now.
  SetFile(TextFile& file, Collection& collection);

  /// Adds whatever could be a member of a set.
  void add_names(Vocabulary& names) const;

  /// Adds the sets, in the format that the content and the genes of the `data` show.
  /// Throws InputError if there are none.
  void add_sets(const Vocabulary& data, Collection& collection) &&;

 private:
  Origin file_;
  Grid grid_;
  bool is_json_ = false;
  std::optional<std::size_t> address_line_;  ///< Of the comment below a GRP set's name.
};

/// One object that maps each set's name to a list of genes or, as MSigDB does, to an object with
/// "geneSymbols".
void read_json_sets(TextFile& file, Collection& collection);

}  // namespace permsea::io

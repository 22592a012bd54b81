// All the cells of a file of gene sets, kept until the data can tell how they are laid out.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/collection.hpp"
#include "core/names.hpp"
#include "io/text/vocabulary.hpp"

namespace permsea::io {

/// Each distinct text is held once, and a cell is its number. The empty text is 0.
struct Grid {
  struct Row {
    std::size_t start;    ///< Into `cells`.
    std::size_t size;     ///< Without the empty cells at the end.
    std::size_t written;  ///< With them.
    std::size_t line;
    bool has_hash;  ///< It starts with #, and may be a comment.
  };

  NameIndex texts;
  std::vector<std::uint32_t> cells;
  std::vector<Row> rows;

  [[nodiscard]] std::span<const std::uint32_t> cells_of(const Row& row) const {
    return std::span(cells).subspan(row.start, row.size);
  }
  /// 0 outside the grid.
  [[nodiscard]] std::uint32_t at(std::size_t row, std::size_t column) const {
    return row < rows.size() && column < rows[row].size ? cells[rows[row].start + column] : 0;
  }
  [[nodiscard]] const std::string& text(std::uint32_t cell) const { return texts.names()[cell]; }
  [[nodiscard]] const std::string& text(std::size_t row, std::size_t column) const {
    return text(at(row, column));
  }
  [[nodiscard]] std::size_t width() const;
  [[nodiscard]] Views column(std::size_t index) const;
  /// The number of different texts in a column, other than the empty one.
  [[nodiscard]] std::size_t distinct_in(std::size_t column) const;
};

/// The identifiers in a cell of members: one, without the weight of "TP53,1.0", or several.
[[nodiscard]] Views members_in(std::string_view cell, bool at_slashes);

/// Tells which cells of a grid hold genes of the data, and adds them to sets.
class Members {
 public:
  /// The arguments must outlive this.
  Members(const Origin& file, const Grid& grid, const Vocabulary& data, Collection& collection);

  [[nodiscard]] bool is_gene(std::uint32_t cell) const { return is_gene_[cell]; }
  [[nodiscard]] const Vocabulary& data() const { return data_; }
  [[nodiscard]] Collection& collection() const { return collection_; }

  /// Adds the gene in `cell`, or each of them, to a set of the collection.
  void add(std::size_t set, std::uint32_t cell, bool at_slashes = false);
  /// The same, for genes that count against the set if `sign` is negative.
  void add_signed(std::size_t set, std::uint32_t cell, double sign);
  /// Notes the cells that add() found several genes in.
  void note_joined() const;

 private:
  const Origin& file_;
  const Grid& grid_;
  const Vocabulary& data_;
  Collection& collection_;
  std::vector<bool> is_gene_;
  std::vector<std::uint32_t> ids_;  ///< For a cell of one gene, 1 + its number in the collection.
  Names joined_;
};

}  // namespace permsea::io

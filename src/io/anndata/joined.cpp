#include "io/anndata/joined.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "io/text/byte_stream.hpp"
#include "study/match.hpp"

namespace permsea::io {
namespace {

using study::unmatched;

struct Piece {
  CellTable table;
  std::string label;
  std::size_t first = 0;  ///< Its first cell among all.
  std::vector<std::uint32_t> places =
      {};  ///< Of its features among the shared genes, or `unmatched`.
};
using Pieces = std::shared_ptr<const std::vector<Piece>>;

/// Calls visit(piece's number, its own rows) for each piece that has some of `rows`.
void for_each_piece(const Pieces& pieces, RowRange rows,
                    const std::function<void(std::size_t, RowRange)>& visit) {
  for (std::size_t i = 0; i < pieces->size(); ++i) {
    const Piece& piece = (*pieces)[i];
    const std::size_t first = std::max(rows.first, piece.first);
    const std::size_t end = std::min(rows.first + rows.count, piece.first + piece.table.cells);
    if (first < end) visit(i, {first - piece.first, end - first});
  }
}

CellTexts in_turn(const Pieces& pieces,
                  const std::function<Names(std::size_t, RowRange)>& texts_of) {
  return [=](RowRange rows) {
    Names texts;
    for_each_piece(pieces, rows, [&](std::size_t i, RowRange own) {
      std::ranges::move(texts_of(i, own), std::back_inserter(texts));
    });
    return texts;
  };
}

class JoinedRows final : public RowSource {
 public:
  JoinedRows(Pieces pieces, std::size_t genes, const std::filesystem::path& scratch)
      : pieces_(std::move(pieces)), extent_{0, genes} {
    for (const Piece& piece : *pieces_) {
      const Extent own = sources_.emplace_back(piece.table.rows(scratch))->extent();
      extent_ = {extent_.rows + own.rows, genes, extent_.stored + own.stored, own.stride};
    }
  }

  [[nodiscard]] Extent extent() const override { return extent_; }

  void read(std::size_t first, std::size_t count, RowBlock& block) const override {
    block.clear();
    RowBlock part;
    for_each_piece(pieces_, {first, count}, [&](std::size_t piece, RowRange own) {
      sources_[piece]->read(own.first, own.count, part);
      for (std::size_t row = 0; row < own.count; ++row) {
        for (std::uint64_t i = part.offsets[row]; i < part.offsets[row + 1]; ++i) {
          const std::uint32_t gene = (*pieces_)[piece].places[part.columns[i]];
          if (gene == unmatched) continue;
          block.columns.push_back(std::int32_t(gene));
          block.doubles.push_back(part.doubles.empty() ? part.singles[i] : part.doubles[i]);
        }
        block.offsets.push_back(block.columns.size());
      }
    });
  }

 private:
  Pieces pieces_;
  std::vector<std::unique_ptr<RowSource>> sources_;
  Extent extent_;
};

/// Sets the pieces' places. The second row of a name in one piece goes with the second in another.
Names share_genes(std::vector<Piece>& pieces, const std::string& origin, Notices& notices) {
  std::map<std::pair<std::string, std::size_t>, std::vector<std::uint32_t>> rows_of;
  for (Piece& piece : pieces) {
    const Genes& genes = piece.table.genes;
    piece.places.assign(genes.ids.size(), unmatched);
    std::map<std::string, std::size_t> met;
    for (std::uint32_t row = 0; row < genes.ids.size(); ++row) {
      if (!std::ranges::binary_search(genes.passed_over, row))
        rows_of[{genes.ids[row], met[genes.ids[row]]++}].push_back(row);
    }
  }
  Names shared;
  Names others;
  for (const auto& [gene, rows] : rows_of) {
    for (std::size_t i = 0; i < rows.size() && rows.size() == pieces.size(); ++i)
      pieces[i].places[rows[i]] = shared.size();
    (rows.size() == pieces.size() ? shared : others).push_back(gene.first);
  }
  if (shared.empty())
    throw InputError(origin + ": no gene is in all of these files",
                     "Name the genes alike in each.");
  if (!others.empty()) {
    notices.warn(
        "unshared-genes", origin,
        fmt::format("{} of {} left out, as some file lacks them: {}", with_commas(others.size()),
                    counted(rows_of.size(), "gene"), study::spread_examples(others)));
  }
  return shared;
}

std::vector<CellColumn> shared_columns(const Pieces& pieces) {
  std::map<std::string, std::vector<CellColumn>> by_name;
  for (const Piece& piece : *pieces) {
    for (const CellColumn& column : piece.table.obs()) by_name[column.name].push_back(column);
  }
  std::erase_if(by_name, [&](const auto& entry) { return entry.second.size() < pieces->size(); });
  std::vector<CellColumn> columns;
  for (const auto& [name, parts] : by_name) {
    CellColumn& column = columns.emplace_back(parts.front());
    column.cells =
        in_turn(pieces, [own = parts](std::size_t i, RowRange rows) { return own[i].cells(rows); });
    for (const CellColumn& part : parts) {
      if (part.holds != SheetColumn::Holds::unknown) column.holds = part.holds;
      if (part.categories != column.categories) column.categories.clear();
    }
  }
  if (by_name.contains("file")) return columns;
  const auto labels = [pieces](std::size_t i, RowRange rows) {
    return Names(rows.count, (*pieces)[i].label);
  };
  columns.push_back({"file", SheetColumn::Holds::classes, in_turn(pieces, labels)});
  return columns;
}

}  // namespace

CellTable joined(std::vector<CellTable> tables, Notices& notices) {
  if (tables.size() == 1) return std::move(tables.front());
  CellTable whole;
  whole.origin =
      fmt::format("{} and {}", tables[0].origin, counted(tables.size() - 1, "more file"));
  whole.name = tables[0].name;
  whole.advice = tables[0].advice;
  std::vector<Piece> all;
  NameIndex origins;
  NameIndex stems;
  NameIndex names;
  for (CellTable& table : tables) {
    if (origins.add(table.origin) < all.size())
      throw InputError(table.origin + " is given twice", "Give each file once.");
    for (const std::string& name : table.names({0, table.cells})) names.add(name);
    std::string stem = stem_of(table.origin.substr(0, table.origin.find_last_not_of('/') + 1), "");
    stems.add(stem);
    whole.cells +=
        all.emplace_back(Piece{std::move(table), std::move(stem), whole.cells}).table.cells;
  }
  for (Piece& piece : all)
    piece.label = stems.size() == all.size() ? piece.label : piece.table.origin;
  whole.genes.ids = share_genes(all, whole.origin, notices);

  const Pieces pieces = std::make_shared<const std::vector<Piece>>(std::move(all));
  whole.names =
      in_turn(pieces, [pieces, repeat = names.size() < whole.cells](std::size_t i, RowRange rows) {
        Names own = (*pieces)[i].table.names(rows);
        for (std::string& name : std::span(own).first(repeat ? own.size() : 0))
          name.append("_").append((*pieces)[i].label);
        return own;
      });
  whole.obs = std::bind_front(shared_columns, pieces);
  whole.scan = [pieces](const CellTable::Visit& visit) {
    std::vector<MatrixEntry> moved;
    for (const Piece& piece : *pieces) {
      piece.table.scan([&](std::span<const MatrixEntry> entries) {
        moved.clear();
        for (const auto& [cell, gene, value] : entries) {
          if (piece.places[gene] != unmatched)
            moved.push_back({std::uint32_t(piece.first + cell), piece.places[gene], value});
        }
        visit(moved);
      });
    }
  };
  whole.rows = [pieces, genes = whole.genes.ids.size()](const std::filesystem::path& scratch) {
    return std::make_unique<JoinedRows>(pieces, genes, scratch);
  };
  return whole;
}

}  // namespace permsea::io

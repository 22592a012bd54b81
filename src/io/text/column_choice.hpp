// Which columns of a table hold its genes, and which its values.
#pragma once

#include <cstddef>
#include <string>

#include "io/text/choice.hpp"
#include "io/text/layout.hpp"
#include "io/text/table.hpp"
#include "io/text/vocabulary.hpp"

namespace permsea::io {

/// The column that `flag` names by its heading, or else by its position from 1.
/// Throws InputError, listing the headings, if there is none.
[[nodiscard]] std::size_t named_column(const Origin& file, const Layout& layout,
                                       const std::string& name, const std::string& flag);

/// Entrez ids and other numbers that name things, also as a data frame writes them: 1200.0.
[[nodiscard]] bool holds_whole_numbers(const Column& column);

/// Whether a column of numbers may name groups of rows, as clusters and doses do.
[[nodiscard]] bool could_be_levels(const Column& column);

/// How many of the sampled cells of `column` are `known`.
[[nodiscard]] std::size_t known_in_sample(const Column& column, const Vocabulary& known);

/// The column that --id-column names and any of its symbols, or else all that could hold genes, the
/// likeliest first. Throws InputError if there is none.
[[nodiscard]] Indices gene_candidates(const Origin& file, const Layout& layout,
                                      const Vocabulary& known);

/// Which of `candidates` holds the genes, as an index into both them and `table.texts`.
/// Throws InputError if the evidence does not decide, or they are just the numbers of the rows.
[[nodiscard]] std::size_t choose_genes(const Origin& file, const Layout& layout,
                                       const Indices& candidates, const Table& table,
                                       const Vocabulary& known);

/// The columns of numbers, but for `ids` and for annotation such as Entrez ids and lengths.
[[nodiscard]] Indices value_columns(const Layout& layout, const Indices& ids);

/// Notes the columns that hold something, but are neither `genes` nor in `values` (ascending).
void note_unused(const Origin& file, const Layout& layout, std::size_t genes,
                 const Indices& values);

/// Whether a column of numbers with this heading describes the genes, and is no sample.
[[nodiscard]] bool is_annotation_heading(const std::string& heading);

}  // namespace permsea::io

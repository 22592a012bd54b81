// CHIP files, GTF files, and any other table from probes or identifiers to genes.
#pragma once

#include "core/tables.hpp"
#include "io/text/text_file.hpp"
#include "io/text/vocabulary.hpp"

namespace permsea::io {

struct ChipFile {
  Chip chip;
  /// Each column that could name the genes, by probe. That of `chip` is the first.
  GeneColumns columns;
};

/// `known` holds the identifiers of the sets, which tell the column of genes.
[[nodiscard]] ChipFile read_chip(TextFile& file, const Vocabulary& known);

/// Where the files of `sets` name their genes by different columns, makes the fullest of those the
/// chip's, and respells the members of the other files by it.
void reconcile(ChipFile& file, Collection& sets, Match match, Notices& notices);

}  // namespace permsea::io

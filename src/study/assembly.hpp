// What the steps of assemble() share.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "study/assemble.hpp"
#include "study/vectors.hpp"

namespace permsea::study {

/// The genes that one table names, with or without a value. Sets are matched to each table alone.
struct NamedGenes {
  std::string origin;
  std::string stem;
  Names genes;  ///< In byte order.
};

struct Assembly {
  Purpose purpose;
  const Options& options;
  unsigned threads;
  Notices& notices;
  Collection collection;
  std::optional<Chip> chip;
  std::vector<NamedGenes> named = {};
  bool has_values = true;  ///< The genes have scores or expression, which may need merging.
  /// If the values call for another than their analysis.
  std::optional<Merge> usual_collapse = {};
};

/// Fills the genes and contrasts of `study`.
void adopt_ranked_lists(std::vector<RankTable> tables, Assembly& assembly, Study& study);

/// Fills the genes, samples, expression and contrasts of `study`.
void adopt_phenotypes(Matrix matrix, Assembly& assembly, Study& study);

/// Fills the genes, samples, log expression, model and contrasts of `study`. It keeps only the
/// genes and samples that a contrast uses, and sorts the samples by Options::split and then by
/// name.
void adopt_model(Matrix matrix, const Sheet& design_matrix, Assembly& assembly, Study& study);

/// Fills the genes and contrasts of `study`. Those that share a null are neighbours.
void adopt_perturbations(Matrix features, const ScreenCells& screen, Assembly& assembly,
                         Study& study);

/// Fills the genes, samples and expression of `study`, in the memory of `matrix`: one row a gene,
/// in byte order. Requires Study::model to say what the values are. Throws InputError for a value
/// that is infinite or absurdly large, and as check_expression() does.
void adopt_matrix(Matrix matrix, Assembly& assembly, Study& study);

struct ListName {
  std::string* name;
  std::size_t table;
};

/// Lists that share a name get their table's origin before it and then, if need be, a number after.
void name_uniquely(std::span<const ListName> lists, std::span<const NamedGenes> tables,
                   Notices& notices);

/// Fills the sets of `study`, once its genes are final. Throws InputError if two different sets
/// share a name, or a table of data shares no gene with the sets.
void match_sets(Assembly& assembly, Study& study);

/// Records that a contrast cannot be tested. If none can, assemble() throws the first one's `why`.
inline void skip(Study& study, const std::string& name, const InputError& why) {
  study.skipped.push_back({name, why.what()});
}

/// Throws the first reason if nothing is left to test or nothing may be skipped, and otherwise
/// warns of what was.
void report_skipped(Study& study, const Options& options, Notices& notices);

}  // namespace permsea::study

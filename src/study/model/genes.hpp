// The genes that a model can test, and their log values.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "study/assembly.hpp"
#include "study/model/linear_model.hpp"

namespace permsea::study {

/// Filters the counts of `samples` for `needed`, as samples_needed() gives it, and replaces them
/// by log-CPM. Records their library sizes and factors, and returns the genes that pass.
/// Throws InputError if too little is left.
[[nodiscard]] Numbers normalise_counts(std::span<const std::uint32_t> samples, double needed,
                                       const std::string& subject, const Assembly& assembly,
                                       Study& study);

/// A gene's expression in `samples`.
[[nodiscard]] Vector values_of_gene(const Study& study, std::size_t gene,
                                    std::span<const std::uint32_t> samples);

/// A log value so low that few of `samples` are below it. Nothing if none of their values is
/// missing.
[[nodiscard]] std::optional<double> detection_limit(const Study& study,
                                                    std::span<const std::uint32_t> samples);

/// One gene's values, whitened for a contrast's model.
struct WhitenedGene {
  /// Where a class never shows the gene, and another mostly does, it gets the detection limit.
  WhitenedGene(const Study& study, const Contrast& contrast, std::uint32_t gene,
               const Tested& tested);

  Vector values;
  LinearModel::Support support;
  double mean = 0;  ///< Of the values that were measured.
  bool varies = false;
  bool is_estimable = true;
  bool is_on_or_off = false;
};

/// Sets the genes whose log values can test `contrast`. Throws InputError if there are none.
void choose_measured_genes(Contrast& contrast, const Study& study, unsigned threads,
                           Notices& notices);

}  // namespace permsea::study

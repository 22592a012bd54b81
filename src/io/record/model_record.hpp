// What a linear model adds to a run's files.
#pragma once

#include <vector>

#include "core/results.hpp"
#include "io/hdf5/h5_writer.hpp"
#include "io/text/tsv.hpp"

namespace permsea::io {

/// The first line of genes.tsv, and then a contrast's rows, from the top of its ranking.
[[nodiscard]] std::string gene_header(bool with_f);
[[nodiscard]] std::string gene_rows(const Study& study, const ContrastResult& result, bool with_f);

/// The design, the normalisation and the principal components.
void write_model(H5Writer& file, const Study& study);

/// `values` of a contrast's samples, among all of the study's, with `absent` for the others.
template <class Value>
[[nodiscard]] std::vector<Value> by_study_sample(const Study& study, const Contrast& contrast,
                                                 const std::vector<Value>& values, Value absent) {
  std::vector<Value> all(study.samples.size(), absent);
  for (std::size_t i = 0; i < contrast.samples.size(); ++i) all[contrast.samples[i]] = values[i];
  return all;
}

}  // namespace permsea::io

// What a linear model adds to a run's files.
#pragma once

#include <vector>

#include "core/results.hpp"
#include "io/hdf5/h5_writer.hpp"
#include "io/text/tsv.hpp"

namespace permsea::io {

/// The first line of genes.tsv, and then a contrast's rows, from the top of its ranking.
void add_gene_header(Tsv& table, const Study& study);
void add_gene_rows(Tsv& table, const Study& study, const ContrastResult& result);

/// Appends a contrast's fits, in step with /ranking.
void append_fits(H5Writer& file, const ContrastResult& result);

/// The group /model: the data's scaling, the covariates, and each contrast's design and PCA.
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

// Small experiments in memory, for the tests of linear models.
#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "study/assemble.hpp"

namespace permsea::test {

using Names = std::vector<std::string>;

struct ModelInputs {
  Tables tables;
  Options options;
  Notices notices;

  /// Genes g1000, g1001, ... and samples s100, s101, ..., so that their names are in order.
  void fill(int genes, int samples, const std::function<double(int gene, int sample)>& value) {
    Matrix& matrix = tables.expression;
    matrix.origin = "matrix";
    matrix.annotations.origin = "sheet";
    matrix.ids = {};
    matrix.samples = {};
    matrix.values = {};
    for (int s = 0; s < samples; ++s) matrix.samples.push_back("s" + std::to_string(100 + s));
    for (int g = 0; g < genes; ++g) {
      matrix.ids.push_back("g" + std::to_string(1000 + g));
      for (int s = 0; s < samples; ++s) matrix.values.push_back(value(g, s));
    }
    tables.sets = {};
    tables.sets.add_set("sets", 1, "SET", "");
    for (int g = 0; g < genes; g += 3) tables.sets.add_member(0, matrix.ids[g]);
    options.min_size = 1;
  }

  /// The cells repeat, each `run` times in a row, until every sample has one.
  void column(const std::string& name, const Names& cells, std::size_t run = 1) {
    SheetColumn& added = tables.expression.annotations.columns.emplace_back();
    added.name = name;
    for (std::size_t s = 0; s < tables.expression.samples.size(); ++s)
      added.cells.push_back(cells[s / run % cells.size()]);
  }

  Study model(const std::string& design, const Names& contrasts = {}, unsigned threads = 1) {
    options.design = design;
    options.contrasts = contrasts;
    return study::assemble(tables, {Mode::model, false}, options, threads, notices);
  }

  /// The error that model() throws, or nothing.
  std::string refusal(const std::string& design, const Names& contrasts = {}) {
    try {
      model(design, contrasts);
    } catch (const InputError& error) {
      return error.what();
    }
    return {};
  }

  /// The notices with that code, as lines.
  [[nodiscard]] std::string said(const std::string& code) const {
    std::string text;
    for (const Notice& notice : notices.all()) {
      if (notice.code == code) text += notice.line() + '\n';
    }
    return text;
  }
};

/// A whole number from 0 to 22 that R can compute too.
inline int scramble(int g, int s) { return (g * g * 7 + s * s * 13 + g * s * 5) % 23; }

}  // namespace permsea::test

#define CHECK_HAS(text, part)                     \
  do {                                            \
    const std::string whole = (text);             \
    INFO(whole);                                  \
    CHECK(whole.find(part) != std::string::npos); \
  } while (false)

// What `permsea generate` writes, as arrays in memory.
#pragma once

#include <map>
#include <sstream>
#include <string>
#include <vector>

#include "cli/synthetic.hpp"
#include "permsea/permsea.hpp"

namespace permsea::test {

struct ExampleData {
  std::vector<std::string> genes, samples, classes;
  std::vector<double> values;  ///< [gene][sample]
  std::vector<GeneSet> sets;

  explicit ExampleData(const cli::Recipe& recipe) {
    std::map<std::string, std::stringstream> files;
    for (const cli::SyntheticFile& file : cli::synthetic_files(recipe, 1))
      file.write([&](std::string_view piece) { files[file.name] << piece; });
    const auto matrix = rows_of(files["expression.gct"]);
    samples.assign(matrix[2].begin() + 2, matrix[2].end());
    for (std::size_t row = 3; row < matrix.size(); ++row) {
      genes.push_back(matrix[row][0]);
      for (std::size_t i = 0; i < samples.size(); ++i)
        values.push_back(std::stod(matrix[row][i + 2]));
    }
    for (std::size_t i = 0; i < samples.size(); ++i)
      classes.emplace_back(2 * i < samples.size() ? "A" : "B");
    for (const auto& row : rows_of(files["sets.gmt"]))
      sets.push_back({row[0], {row.begin() + 2, row.end()}});
  }

  [[nodiscard]] GeneTable table() const { return {genes, samples, {values}}; }
  [[nodiscard]] std::vector<SampleColumn> sheet() const { return {{"class", classes}}; }

 private:
  static std::vector<std::vector<std::string>> rows_of(std::istream& file) {
    std::vector<std::vector<std::string>> rows;
    for (std::string line; std::getline(file, line);) {
      std::istringstream cells(line);
      rows.emplace_back();
      for (std::string cell; std::getline(cells, cell, '\t');) rows.back().push_back(cell);
    }
    return rows;
  }
};

}  // namespace permsea::test

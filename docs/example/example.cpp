// Tests two gene sets in a ranked list of 1,000 genes.
#include <iostream>
#include <permsea/permsea.hpp>
#include <string>
#include <vector>

int main() {
  std::vector<std::string> genes;
  std::vector<double> scores;
  std::vector<permsea::GeneSet> sets = {{"near the top", {}}, {"scattered", {}}};
  for (int i = 0; i < 1000; ++i) {
    genes.push_back("gene" + std::to_string(i));
    scores.push_back((499.5 - i) / 100);
    if (i < 100 && i % 5 == 0) sets[0].genes.push_back(genes.back());
    if (i % 50 == 20) sets[1].genes.push_back(genes.back());
  }
  const std::vector<std::string> lists = {"treated"};

  permsea::Options options;
  options.permutations = 20000;
  const permsea::Results results = permsea::preranked({genes, lists, {scores}}, sets, options);

  for (const permsea::Notice& notice : results.notices) std::cerr << notice.line() << '\n';
  for (const permsea::TestedSet& row : results.contrasts[0].sets)
    std::cout << row.set << '\t' << row.es << '\t' << row.pval << '\n';
}

#include "io/record/model_record.hpp"

#include <cmath>
#include <sstream>
#include <thread>

#include "catch.hpp"
#include "io/hdf5/h5_reader.hpp"
#include "io/record/layout.hpp"
#include "io/record/pca.hpp"
#include "io/record/writer.hpp"
#include "scratch_files.hpp"
#include "study/model/linear_model.hpp"

using namespace permsea;
using namespace permsea::io;
using test::gap;
using test::with_gaps;
using Numbers = std::vector<double>;

namespace {

const double missing = std::nan("");

// ~ smoker + treated, of which the contrast tests the second and leaves out the third sample.
Study paired_study() {
  Study study;
  study.mode = Mode::model;
  study.genes = {"=A", "B", "C"};
  study.sets = {{"set"}, {""}, {"sets"}, {2}, {0, 2}, {0, 1}};
  study.tested_sets = {0};
  study.samples = {"s1", "s2", "s3", "s4", "s5"};
  study.expression = {2, 8, 99, 2, 8, /**/ 4, 4, 99, 6, 6, /**/ 1, missing, 99, 1, 1};
  study.model = {
      "~ smoker + treated",  Values::counts,
      {10, 20, 30, 40, 50},  {1, 1, 1, 2, 0.5},
      {"smoker", "treated"}, {{"no", "no", "no", "yes", "yes"}, {"no", "yes", "no", "no", "yes"}}};
  Contrast& contrast = study.contrasts.emplace_back();
  contrast.name = "yes_vs_no";
  contrast.positive = "yes";
  contrast.negative = "no";
  contrast.samples = {0, 1, 3, 4};
  contrast.genes = {0, 1, 2};
  contrast.design = study::made_ready(
      {{"(Intercept)", "smokeryes", "treatedyes"}, {1, 0, 0, 1, 0, 1, 1, 1, 0, 1, 1, 1}});
  contrast.labels = {0, 1, 0, 1};
  contrast.combination = {0, 0, 1};
  return study;
}

ContrastResult paired_result() {
  ContrastResult result;
  result.ranked_genes = {0, 2, 1};
  result.ranked_scores = {9, 0.5, -1};
  result.fits = {{6, 0.25, -2},      {9, 0.5, -1}, {1e-30, 0.6, 0.3},
                 {3e-30, 0.6, 0.45}, {5, 1, 5},    {0.1, 0.2, 0.3},
                 {0.2, 0.2, 0.2},    HUGE_VAL,     1};
  result.rows.emplace_back().leading_edge = {0};
  result.bins = 2;
  result.histogram = {1, 1};
  return result;
}

}  // namespace

TEST_CASE("a model's run has genes.tsv, and its fits and design in results.h5", "[model]") {
  const test::Scratch scratch;
  const auto folder = std::filesystem::path(scratch.write("notes", "")).parent_path();
  const Study study = paired_study();
  const Options options;
  ResultWriter writer(folder, study, options, 1);
  std::jthread([&] { writer.add(std::vector{paired_result()}); }).join();
  writer.finish([] { return RunRecord{}; });

  CHECK(std::distance(std::filesystem::directory_iterator(folder), {}) == 6);
  for (const auto& name : result_files(Mode::model)) CHECK(std::filesystem::exists(folder / name));
  std::ostringstream genes;
  genes << std::ifstream(folder / "genes.tsv").rdbuf();
  CHECK(genes.str() ==
        "contrast\tgene\tlogFC\tt\tpval\tpadj\n"
        "yes_vs_no\t'=A\t6\t9\t1e-30\t3e-30\n"
        "yes_vs_no\tC\t0.25\t0.5\t0.6\t0.6\n"
        "yes_vs_no\tB\t-2\t-1\t0.3\t0.45\n");

  const H5Reader file(folder / "results.h5", 1, "");
  const auto numbers = [&](const char* path) { return with_gaps(file.numbers<double>(path)); };
  CHECK(numbers("/ranking/sd") == Numbers{0.1, 0.2, 0.3});
  CHECK(numbers("/contrasts/prior_df") == Numbers{HUGE_VAL});
  CHECK(numbers("/contrasts/labels") == Numbers{0, 1, gap, 0, 1});  // Treated, and not smoker.
  CHECK(numbers("/model/norm_factor") == study.model.norm_factors);
  CHECK(numbers("/model/coefficients/design") ==
        Numbers{1, 1, gap, 1, 1, 0, 0, gap, 1, 1, 0, 1, gap, 0, 1});
  CHECK(file.text("/model/covariates/value", RowRange{5, 5}) == study.model.cells[1]);
}

// By hand: the first two genes are orthogonal, with sums of squares of 36 and 4, and the third is
// constant. With a fourth and fifth gene, samples are fewer than genes and the other route is
// taken.
TEST_CASE("principal components are those of a hand calculation", "[model]") {
  Study study = paired_study();
  Contrast& contrast = study.contrasts.front();
  for (int constant_genes = 0; constant_genes < 3; ++constant_genes) {
    const Pca pca = principal_components(study, contrast);
    CHECK(std::abs(pca.shares[0] - 0.9) < 1e-9);
    CHECK(std::abs(pca.shares[1] - 0.1) < 1e-9);
    const Numbers first = {3, -3, 3, -3};
    const Numbers second = {1, 1, -1, -1};
    for (std::size_t i = 0; i < 4; ++i) {  // Up to the sign, as the sizes tie.
      CHECK(std::abs(pca.scores[0][i] * pca.scores[0][0] - 3 * first[i]) < 1e-7);
      CHECK(std::abs(pca.scores[1][i] * pca.scores[1][0] - second[i]) < 1e-7);
    }
    contrast.genes.push_back(contrast.genes.size());
    study.expression.resize(study.expression.size() + study.samples.size(), 7);
  }
  contrast.genes = {2};
  CHECK(principal_components(study, contrast).scores[0] == Numbers(4));
}

// Values, their normalisation and the moderated t. Expected numbers are from R 4.2, edgeR 3.40.2
// and limma 3.54.1, on the same formulas for the data.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <random>

#include "catch.hpp"
#include "experiment.hpp"
#include "nulls/rotation/distributions.hpp"
#include "nulls/rotation/excess.hpp"
#include "nulls/rotation/fit.hpp"
#include "nulls/rotation/residuals.hpp"

namespace permsea::test {
namespace {

Approx near(double value) { return Approx(value).epsilon(1e-9); }

double count_of(int g, int s) {
  const int count = (scramble(g, s) + g % 40) * (1 + s % 3) * (g % 10 == 0 && s > 3 ? 4 : 1);
  const int thinned = g % 7 == 0 ? count / 7 : count;
  return thinned;
}

double log_value_of(int g, int s) { return g / 20.0 + scramble(g, s) / 23.0 * (1 + g % 9); }

struct Fits : ModelInputs {
  Study study;
  nulls::ModelFit fit;
  GeneFits genes;

  void run(int count, const std::function<double(int, int)>& value) {
    fill(count, 7, value);
    tables.expression.annotations.columns = {};
    column("x", {"1", "3", "2", "5", "1", "4", "2"});
    column("group", {"c", "t"}, 4);
    refit();
  }

  void refit(unsigned threads = 1) {
    study = model("~ x + group", {}, threads);
    fit = nulls::fit_model(study, study.contrasts.at(0), threads);
    genes = nulls::gene_fits(fit, study.contrasts[0], study.contrasts[0].genes);
  }
};

}  // namespace

TEST_CASE("the special functions agree with R's", "[model]") {
  using nulls::StudentT;
  CHECK(nulls::digamma(0.5) == near(-1.9635100260214));
  CHECK(nulls::digamma(33) == near(3.4812795305350));
  CHECK(nulls::trigamma(2.5) == near(0.4903577561002));
  CHECK(nulls::inverse_trigamma(0.3) == near(3.8087190120512));
  CHECK(StudentT(1).two_tails(0.1) == near(9.365489651389e-01));
  CHECK(StudentT(4.5).two_tails(-2) == near(1.082579071811e-01));
  CHECK(StudentT(8.3).two_tails(38.4) == near(1.214622188095e-10));
  CHECK(StudentT(1e7).two_tails(3) == Approx(2.699802711037e-03).epsilon(1e-7));
  CHECK(StudentT(5e7).two_tails(1.7) == Approx(8.913093173655e-02).epsilon(1e-7));
  CHECK(StudentT(1.5).quantile(1e-5) == near(1785.0331349203057));
  CHECK(StudentT(8.3).quantile(0.5) == near(0.7051912876678));
  CHECK(StudentT(1e6).quantile(1e-5, 4) == near(4.4171960641969));
}

TEST_CASE_METHOD(Fits, "counts get edgeR's filter and factors, and limma's t", "[model]") {
  run(200, count_of);
  CHECK(study.genes.size() == 184);
  CHECK(study.model.library_sizes ==
        std::vector<double>{5813, 10268, 14869, 5296, 12347, 19362, 6425});
  CHECK(study.model.norm_factors[0] == near(1.0880923435638));
  CHECK(study.model.norm_factors[6] == near(0.8877086811089));
  CHECK(genes.prior_df == near(10.48782081051));
  CHECK(genes.log_fold_changes[0] == near(1.7475409286505));
  CHECK(genes.means[0] == near(10.17639445909));
  CHECK(fit.t[0] == near(4.069053454825));
  CHECK(fit.t[2] == near(-2.900855898414));
  CHECK(genes.pvals[2] == near(0.01129379193361));
  CHECK(genes.padjs[2] == near(0.08658573815769));
}

TEST_CASE_METHOD(Fits, "a gene with missing values gets limma's t from the rest", "[model]") {
  run(200, [](int g, int s) { return g % 3 == 0 && (g + s) % 7 == 0 ? NAN : log_value_of(g, s); });
  CHECK(genes.prior_df == near(2.155200152293));
  CHECK(fit.t[1] == near(2.3386640257157));
  CHECK(fit.t[3] == near(-3.4400756851528));
  CHECK(genes.log_fold_changes[3] == near(-2.5783619817998));
  CHECK(genes.pvals[3] == near(0.01755786709022));
  CHECK_HAS(said("incomplete-genes"), "67 genes");
  // Its three residuals are spread over four coordinates, each with the gene's variance.
  const double* const residuals = &fit.coordinates[3 * 5 + 1];
  CHECK(std::inner_product(residuals, residuals + 4, residuals, 0.0) / 4 == near(fit.variances[3]));
}

TEST_CASE_METHOD(Fits, "variances that scatter only by chance give an infinite prior", "[model]") {
  run(18, [](int i, int s) {
    const int g = i / 2 * 23 + 1 + i % 2;
    return g / 20.0 + (scramble(g, s) + s) % 23 / 23.0;
  });
  CHECK(std::isinf(genes.prior_df));
  CHECK(fit.t[0] == near(2.0535552927189));
  CHECK(genes.pvals[0] == near(0.04365166147775));
}

namespace {

/// Genes whose standard deviations are 1, and whose t have one degree of freedom in all.
nulls::ModelFit fit_with(const std::vector<double>& t, const std::vector<double>& residuals) {
  nulls::ModelFit fit;
  fit.residual_df = residuals.size() / t.size();
  fit.width = fit.residual_df + 1;
  fit.pooled_df = 1;
  fit.t = t;
  fit.variances = fit.moderated_sds = std::vector<double>(t.size(), 1);
  for (std::size_t gene = 0; gene < t.size(); ++gene) {
    fit.coordinates.push_back(t[gene]);
    std::copy_n(&residuals[gene * fit.residual_df], fit.residual_df,
                std::back_inserter(fit.coordinates));
  }
  return fit;
}

}  // namespace

TEST_CASE("only what lies beyond the list's own width is excess", "[model]") {
  // With one degree of freedom the quantiles of |t| are tangents. The residuals show no pattern.
  const auto excess_of = [](double width, double top) {
    std::vector<double> t(10);
    for (int rank = 0; rank < 10; ++rank)
      t[rank] = width * std::tan(std::numbers::pi / 20 * (rank + 0.5));
    t.back() *= top;
    nulls::ModelFit fit = fit_with(t, std::vector<double>(10));
    std::vector<double> shares = nulls::split_off_excess(fit);
    for (std::size_t gene = 0; gene < 10; ++gene) {
      shares[gene] /= t[gene];
      const double kept = fit.coordinates[2 * gene] / t[gene];
      CHECK(kept * kept + shares[gene] * shares[gene] == near(1));
    }
    return shares;
  };
  CHECK(excess_of(1.44, -1.5)[9] == near(0.6));  // 1.44 * 1.2 of its 1.44 * 1.5 is noise.
  CHECK(excess_of(1.44, -1.5)[8] == 0);
  // With one residual, noise is at most e wide, and it is always at least 1.
  CHECK(excess_of(1.25 * std::numbers::e, 1)[3] == near(0.6));
  CHECK(excess_of(0.5, 2.5)[9] == near(0.6));
}

TEST_CASE("a list that repeats a pattern of its residuals has no excess, however wide", "[model]") {
  std::vector<double> t;
  std::vector<double> residuals;
  for (int gene = 0; gene < 50; ++gene) {
    residuals.insert(residuals.end(), {scramble(gene, 1) - 11.0, scramble(gene, 2) - 9.0});
    t.push_back(40 * residuals[2 * gene] - 7 * residuals[2 * gene + 1]);
  }
  nulls::ModelFit fit = fit_with(t, residuals);
  CHECK(nulls::part_like_residuals(fit, t)[7] == near(t[7]));
  CHECK(nulls::split_off_excess(fit) == std::vector<double>(50));
}

TEST_CASE("the correlation of residuals is 1 for copies, and near 0 by chance", "[model]") {
  std::mt19937_64 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): a test must repeat
  std::vector<double> residuals(8000);
  for (double& residual : residuals) residual = std::normal_distribution()(random);
  const std::vector<double> t(2000);
  CHECK(nulls::residual_correlation(fit_with(t, residuals)) < 0.05);
  for (std::size_t i = 4; i < residuals.size(); ++i) residuals[i] = -residuals[i - 4];
  CHECK(nulls::residual_correlation(fit_with(t, residuals)) == near(1));
}

TEST_CASE_METHOD(Fits, "genes that cannot be tested are left out by name", "[model]") {
  run(50, [](int g, int s) {
    if ((g == 1 && s > 1) || (g == 2 && s % 3 != 0)) return double{NAN};
    return g == 4 ? 2.5 : log_value_of(g, s);
  });
  CHECK(study.genes.size() == 47);
  CHECK_HAS(said("unmeasured-genes"), ": g1001, g1002\n");
  CHECK_HAS(said("constant-genes"), ": g1004\n");
  run(200, [](int g, int s) { return g == 38 && s == 2 ? NAN : count_of(g, s); });
  CHECK_HAS(said("unmeasured-genes"), "1 gene with a missing count left out: g1038");
}

TEST_CASE_METHOD(Fits, "the order of rows and samples, and threads, change no bit", "[model]") {
  run(200, [](int g, int s) { return count_of(g, s) * (g % 2 == 0 ? 1 : 1.1); });
  const nulls::ModelFit expected = fit;
  Matrix& matrix = tables.expression;
  std::ranges::reverse(matrix.ids);
  std::ranges::reverse(matrix.samples);
  std::ranges::reverse(matrix.values);
  for (SheetColumn& reversed : matrix.annotations.columns) std::ranges::reverse(reversed.cells);
  refit(3);
  CHECK(fit.t == expected.t);
  CHECK(fit.coordinates == expected.coordinates);
}

TEST_CASE_METHOD(Fits, "a gene's rows are summed for counts, but not for log values", "[model]") {
  run(200, count_of);
  const std::vector<double> expected = fit.t;
  Matrix& matrix = tables.expression;
  matrix.ids.emplace_back("g1038");
  for (int s = 0; s < 7; ++s) matrix.values[38 * 7 + s] -= matrix.values.emplace_back(s);
  refit();
  CHECK(fit.t == expected);
  options.values = Values::log;
  refit();
  CHECK(study.expression[38 * 7 + 5] == count_of(38, 5) - 5);
}

TEST_CASE_METHOD(Fits, "each part of a split is analysed as it would be alone", "[model]") {
  run(200, count_of);
  const std::vector<double> expected = fit.t;
  notices.allow({"numbers-as-labels"});
  fill(200, 14, [](int g, int s) { return s % 2 == 1 ? count_of(g, s / 2) : count_of(g + 3, s); });
  tables.expression.annotations.columns = {};
  column("x", {"1", "3", "2", "5", "1", "4", "2"}, 2);
  column("group", {"c", "t"}, 8);
  column("type", {"B", "T"});
  options.split = "type";
  refit();
  CHECK(nulls::fit_model(study, study.contrasts.at(1), 1).t == expected);
}

TEST_CASE_METHOD(Fits, "values are told by their distribution, or refused", "[model]") {
  const auto verdict = [&](const std::function<double(int, int)>& value) -> std::string {
    try {
      run(200, value);
    } catch (const InputError& error) {
      return error.what();
    }
    const std::vector<Notice> all = notices.all();
    return std::find_if(all.rbegin(), all.rend(),
                        [](const Notice& notice) {
                          return notice.code.ends_with("values") && notice.code != "missing-values";
                        })
        ->line();
  };
  const auto per_million = [](int g, int s) {
    double total = 0;
    for (int gene = 0; gene < 200; ++gene) total += count_of(gene, s);
    return count_of(g, s) / total * 1e6;
  };
  const auto centred = [](int g, int s) { return count_of(g, s) - 3; };
  CHECK_HAS(verdict(count_of), "note: matrix: the values look like counts");
  CHECK_HAS(verdict([](int g, int s) { return count_of(g, s) * (g % 2 == 0 ? 1 : 0.97); }),
            "note: matrix: the values look like estimated counts");
  CHECK_HAS(verdict(log_value_of), "note: matrix: the values look like log values");
  CHECK_HAS(verdict(per_million), "look like TPM or CPM");
  CHECK_HAS(verdict([](int g, int s) { return count_of(g, s) * (g % 2 == 0 ? 1.01 : 0.003); }),
            "look like TPM or FPKM");
  CHECK_HAS(verdict([](int g, int s) { return count_of(g, s) * 1e6; }), "but a model needs");
  CHECK_HAS(verdict([](int g, int s) { return count_of(g, s) * 3.01 + 20.003; }),
            "`allow=doubtful-values`");
  CHECK_HAS(verdict(centred), "neither counts nor logarithms");
  options.values = Values::counts;
  CHECK_HAS(verdict(centred), "cannot be counts");
  CHECK_HAS(verdict(per_million), "warning: matrix: the values look like TPM");
}

}  // namespace permsea::test

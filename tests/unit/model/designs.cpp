// Formulas, contrasts and the choice of samples.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>

#include "catch.hpp"
#include "experiment.hpp"
#include "study/describe.hpp"

namespace permsea::test {
namespace {

using Weights = std::vector<double>;

struct Designs : ModelInputs {
  Designs() {
    fill(6, 36, [](int g, int s) { return scramble(g, s) / 7.0; });
    column("a", {"x", "y", "z"});
    column("b", {"p", "q"}, 3);
    column("c", {"u", "v"}, 6);
    column("cell type", {"u", "v"}, 6);
    column("k", {"10", "2", "1"}, 12);
    Names numbers;
    for (int s = 0; s < 36; ++s) numbers.push_back(fmt::format("{}.5", s * s % 17));
    column("n", numbers);
  }

  Weights weights(const std::string& design, const std::string& contrast) {
    return model(design, {contrast}).contrasts.at(0).combination;
  }
};

Names contrast_names(const Study& study) {
  Names names;
  for (const Contrast& contrast : study.contrasts) names.push_back(contrast.name);
  return names;
}

}  // namespace

TEST_CASE_METHOD(Designs, "a formula gives the columns of R's model.matrix", "[model]") {
  notices.allow({"level-contrast"});
  struct Case {
    std::string formula;
    std::string names;
    double fingerprint;  // sum(m * outer((1:36)^2, 1:ncol(m))), from R 4.2
  };
  const std::vector<Case> cases = {
      {"~ a + b", "(Intercept) ay az bq", 80952},
      {"~ 0 + a + b", "ax ay az bq", 69708},
      {"~ b + a - 1", "bp bq ay az", 64890},
      {"~ n + a + 0", "n ax ay az", 170561},
      {"~ a * b", "(Intercept) ay az bq ay:bq az:bq", 115758},
      {"~ a:b + n + b + a", "(Intercept) n bq ay az ay:bq az:bq", 377560},
      {"~ 0 + a:b", "ax:bp ay:bp az:bp ax:bq ay:bq az:bq", 60606},
      {"~ a / b", "(Intercept) ay az ax:bq ay:bq az:bq", 90534},
      {"~ b + a:b", "(Intercept) bq bp:ay bq:ay bp:az bq:az", 86148},
      {"~ a + b %in% a", "(Intercept) ay az ax:bq ay:bq az:bq", 90534},
      {"~ (a + b + c)^2", "(Intercept) ay az bq cv ay:bq az:bq ay:cv az:cv bq:cv", 288426},
      {"~ a * b * c - a:b:c - c:a", "(Intercept) ay az bq cv ay:bq az:bq bq:cv", 217617},
      {"~ a * n", "(Intercept) ay az n ay:n az:n", 907249},
      {"~ a:n", "(Intercept) ax:n ay:n az:n", 361265},
      {"~ b * (c + n)", "(Intercept) bq cv n bq:cv bq:n", 855014},
      {"~ a:b + a:c + 0 + a", "ax ay az ax:bq ay:bq az:bq ax:cv ay:cv az:cv", 160614},
      {"~ factor(k) + b", "(Intercept) factor(k)2 factor(k)10 bq", 63064},
      {"~ b + `cell type`", "(Intercept) bq `cell type`v", 64713},
      {"~ -1 + b * c", "bp bq cv bq:cv", 78135},
      {"~ c + b - c + a:n + 1", "(Intercept) bq ax:n ay:n az:n", 500524},
      {"~ 0 + b:c + a:b", "bp:cu bq:cu bp:cv bq:cv bp:ay bq:ay bp:az bq:az", 119736},
  };
  for (const auto& [formula, names, fingerprint] : cases) {
    INFO(formula);
    const Contrast contrast = model(formula, {names.substr(0, names.find(' '))}).contrasts.at(0);
    CHECK(fmt::format("{}", fmt::join(contrast.design->coefficients, " ")) == names);
    const std::size_t width = contrast.design->coefficients.size();
    double sum = 0;
    for (std::size_t row = 1; row <= 36; ++row) {
      for (std::size_t j = 0; j < width; ++j)
        sum += contrast.design->values[(row - 1) * width + j] * double(row * row * (j + 1));
    }
    CHECK(sum == fingerprint);
  }
}

TEST_CASE_METHOD(Designs, "levels are in R's order, or in the one that the sheet states",
                 "[model]") {
  notices.allow({"class-spelling"});
  column("f", {"a2", "B", "a-b", "a10", "a_b", "Ab", "ab", "a.b", "aB"});
  CHECK(model("~ 0 + f").contrasts[0].design->coefficients ==  // sort() in R, in an English locale
        Names{"fa_b", "fa-b", "fa.b", "fa10", "fa2", "fab", "faB", "fAb", "fB"});
  column("g", {"Treated", "control"});
  CHECK(contrast_names(model("~ g")) == Names{"Treated_vs_control"});
  tables.expression.annotations.columns.back().classes = {"unused", "Treated", "control"};
  CHECK(contrast_names(model("~ g")) == Names{"control_vs_Treated"});
}

TEST_CASE_METHOD(Designs, "the last term is tested by default, whatever its coding", "[model]") {
  CHECK(contrast_names(model("~ b + a")) == Names{"y_vs_x", "z_vs_x"});
  CHECK(model("~ 0 + a").contrasts.at(1).combination == Weights{-1, 0, 1});
  CHECK(model("~ b + n").contrasts.at(0).combination == Weights{0, 0, 1});
  CHECK_HAS(said("direction"), "n: a positive score means rising with n");
  CHECK(model("~ b * c + n").contrasts.at(0).combination == Weights{0, 0, 0, 0, 1});
  CHECK_HAS(said("direction"), "means that c v minus u is higher in b q than in p\n");
  CHECK(contrast_names(model("~ b / c")) == Names{"v_vs_u_in_p", "v_vs_u_in_q"});
  CHECK(said("conditional-effect").empty());
  CHECK_HAS(refusal("~ 0 + b:c"), "is no comparison");
}

TEST_CASE_METHOD(Designs, "a contrast is two levels, a term or a sum of coefficients", "[model]") {
  CHECK(weights("~ a + b", "a:y:z") == Weights{0, 1, -1, 0});
  CHECK_HAS(said("direction"), "higher in a y (12 samples) than in a z (12 samples)");
  CHECK(weights("~ a + b", "a:x:z") == Weights{0, 0, -1, 0});
  CHECK(weights("~ n + b", "n") == Weights{0, 1, 0});
  CHECK(weights("~ factor(k)", "k:10:2") == Weights{0, -1, 1});
  CHECK(weights("~ 0 + a", "(ax + ay) / 2 - az") == Weights{0.5, 0.5, -1});
  CHECK(weights("~ b * c", "cv+0.5*bq:cv") == Weights{0, 0, 1, 0.5});
  CHECK(weights("~ n * b", "n:bq") == Weights{0, 0, 0, 1});
  CHECK(weights("~ b + `cell type`", "cell type:u:v") == Weights{0, 0, -1});
  column("f", {"A-B", "A", "B/C:1", "A"});
  CHECK(weights("~ 0 + f", "fA-B-fA") == Weights{-1, 1, 0});
  CHECK(weights("~ 0 + f", "`fB/C:1` - fA") == Weights{-1, 0, 1});
  CHECK(weights("~ f", "f:B/C:1:A") == Weights{0, 0, 1});
  CHECK(contrast_names(model("~ a + b", {"mine = ay - az", "b"})) == Names{"mine", "q_vs_p"});
  CHECK(said("level-contrast").empty());
  notices.allow({"level-contrast"});
  weights("~ 0 + a", "ay");
  CHECK_HAS(said("level-contrast"), "tests the level of expression");
}

TEST_CASE_METHOD(Designs, "a main effect beside an interaction says where it holds", "[model]") {
  CHECK(weights("~ b * c", "c:v:u") == Weights{0, 0, 1, 0});
  CHECK_HAS(said("conditional-effect"), "only where b is p");
  weights("~ b * n", "bq");
  CHECK_HAS(said("conditional-effect"), "only where n is 0");
}

TEST_CASE_METHOD(Designs, "numbers that look like labels are refused", "[model]") {
  model("~ n + b");
  CHECK(said("numbers-as-labels").empty());
  column("d", {"1", "2", "3", "4"});
  model("~ factor(d) + a");
  CHECK(said("numbers-as-labels").empty());
  CHECK_HAS(refusal("~ d + a"), "Write factor(d)");
  notices.allow({"numbers-as-labels"});
  CHECK_HAS(refusal("~ d", {"d:4:1"}), "Write factor(d)");
}

TEST_CASE_METHOD(Designs, "what cannot be fitted or read is refused with its cause", "[model]") {
  column("batch", {"one", "one", "two"});
  column("same", {"s"});
  column("age", {"31", "45", "52", "unknown", "60"});
  column("id", tables.expression.samples);
  const std::vector<std::pair<std::string, std::string>> designs = {
      {"~ b + a + batch", "confounded: batch cannot be told apart from a,"},
      {"~ a + a:batch", "confounded"},
      {"~ id", "no residual degrees of freedom: 36 samples but 36 coefficients (35 for id"},
      {"~ same + a", "same is s in all 36 samples"},
      {"~ age", "age \"unknown\" of sample s103"},
      {"~ a + missing", "no column \"missing\""},
      {"y ~ a", "before the ~"},
      {"~ a +", "ends too soon"},
      {"~ a b", "cannot be read from \"b\""},
      {"~ log(n)", "calls log()"},
      {"~ n + n^2", "changes nothing"},
      {"~ a + (n | b)", "random effect"},
      {"~ a + (1 | b) + (1 | c)", "random effect"},
      {"~ a + (1 | a)", "both as a term"},
      {"~ ns(n)", "without a number"},
      {"~ poly(k, 3)", "too few different values"},
      {"~ 0", "no term"},
      {"", "no design"}};
  for (const auto& [design, cause] : designs) CHECK_HAS(refusal(design), cause);
  const std::vector<std::pair<std::string, std::string>> contrasts = {
      {"a:y:w", "two of: x, y, z"}, {"a:y:y", "two levels"},         {"ay - aw", "names nothing"},
      {"ay * az", "multiplies"},    {"ay - ay", "compares nothing"}, {"ay - 1", "constant"},
      {"ay / 0", "not finite"}};
  for (const auto& [contrast, cause] : contrasts) CHECK_HAS(refusal("~ a", {contrast}), cause);
  CHECK_HAS(refusal("~ a", {"a:y:x", "a"}), "two contrasts would be named");
}

TEST_CASE_METHOD(Designs, "samples that lack a covariate are left out by name", "[model]") {
  tables.expression.annotations.columns[0].cells[4] = "NA";
  tables.expression.annotations.columns.back().cells[7] = "";
  CHECK(model("~ b").samples.size() == 36);
  const Study study = model("~ n + a");
  CHECK(study.samples.size() == 34);
  CHECK(study.expression[4] == scramble(0, 5) / 7.0);
  CHECK_HAS(said("unlabelled-samples"), "1 sample with no a left out: s104");
  CHECK_HAS(said("unlabelled-samples"), "1 sample with no n left out: s107");
}

TEST_CASE_METHOD(Designs, "a design matrix stands in for a formula", "[model]") {
  const Study expected = model("~ n + b");
  column("one", {"1"});
  column("late-q", {"0", "1"}, 3);
  const auto& columns = tables.expression.annotations.columns;
  tables.design_matrix = {"design", {columns[6], columns[5], columns[7]}};
  const Study study = model("");
  CHECK(study.contrasts.at(0).design->values == expected.contrasts[0].design->values);
  CHECK(study.contrasts[0].combination == Weights{0, 0, 1});
  CHECK(weights("", "n - 2 * late-q") == Weights{0, 1, -2});
  CHECK_HAS(study::describe(study, options), "s101           1       1.5         0\n");
  CHECK_HAS(refusal("~ b"), "only one");
}

TEST_CASE_METHOD(Designs, "a split skips what it cannot fit, unless it is strict", "[model]") {
  // Part "one" has every level of a, "two" lacks x, and "lone" has only x.
  column("part", {"one", "one", "one", "lone", "two", "two"});
  options.split = "part";
  const Study study = model("~ a", {"a:z:y", "az"});
  CHECK(contrast_names(study) == Names{"one:z_vs_y", "one:az", "two:z_vs_y"});
  CHECK(study.samples.size() == 30);
  CHECK_HAS(said("contrast-skipped"), "lone is skipped: a is x in all 6 samples");
  CHECK_HAS(said("contrast-skipped"), "two:az is skipped: az is measured from a x");
  CHECK_HAS(refusal("~ a", {"a:z:y", "a:w:y"}), "does not name two levels");
  options.strict = true;
  CHECK_HAS(refusal("~ a"), "`strict` skips nothing; lone");
}

}  // namespace permsea::test

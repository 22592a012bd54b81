// Files to a Study. Every expected value is worked out by hand from the files shown.
#include <fmt/format.h>

#include <algorithm>

#include "catch.hpp"
#include "io/load.hpp"
#include "scratch_files.hpp"
#include "study/assemble.hpp"
#include "study/describe.hpp"
#include "study/selection.hpp"

namespace permsea::test {
namespace {

using Values = std::vector<double>;
using Numbers = std::vector<std::uint32_t>;

struct Loading : Scratch {
  study::Purpose purpose;
  InputOptions input;
  Options options;

  Loading() {
    options.min_size = 1;
    use_sets("ONE\tna\tA\tB\nTWO\tna\tC\n");
  }

  void use_sets(const std::string& content) { input.sets = {write("sets.gmt", content)}; }
  Study load() {
    return study::assemble(io::load(input, purpose.mode, options, 2, notices).tables, purpose,
                           options, 2, notices);
  }

  Study ranks(const std::string& content) {
    input.ranks = {write("list.rnk", content)};
    return load();
  }

  /// `sheet` is the header of the columns after the sample's name, then a row for each sample.
  Study phenotype(const Names& sheet,
                  const std::string& rows = "A,1,2,3,4,5,6\nB,6,5,4,3,2,1\nC,2,2,2,2,2,2\n") {
    std::string text = fmt::format("sample,{}\n", sheet[0]);
    for (std::size_t i = 1; i < sheet.size(); ++i) text += fmt::format("s{},{}\n", i, sheet[i]);
    purpose = {Mode::phenotype, options.null != "genes"};
    input.classes = write("sheet.csv", text);
    input.expression = {write("matrix.csv", "gene,s1,s2,s3,s4,s5,s6\n" + rows)};
    return load();
  }
};

const Names two_classes = {"class", "x", "x", "x", "y", "y", "y"};
const Names three_classes = {"class", "x", "x", "y", "y", "z", "z"};

/// The members of a set that a ranked list holds.
Names members(const Study& study, const Contrast& contrast, std::size_t set) {
  Names names;
  for (const std::uint32_t gene : study.sets.members_of(set)) {
    if (!std::isnan(contrast.scores[gene])) names.push_back(study.genes[gene]);
  }
  return names;
}

}  // namespace

TEST_CASE_METHOD(Loading, "repeated genes merge by the rule chosen, in any order of rows",
                 "[study]") {
  const auto [rule, expected] = GENERATE(table<std::optional<Merge>, double>({{std::nullopt, -7},
                                                                              {Merge::absmax, -7},
                                                                              {Merge::max, 3},
                                                                              {Merge::min, -7},
                                                                              {Merge::mean, -1},
                                                                              {Merge::median, 1},
                                                                              {Merge::sum, -3}}));
  options.duplicates = rule;
  Names rows = {"A\t-7\n", "A\t1\n", "A\t3\n", "A\tNA\n"};
  do {
    const Study study =
        ranks(fmt::format("C\t9\n{}{}B\t8\n{}{}", rows[0], rows[1], rows[2], rows[3]));
    CHECK(study.contrasts[0].scores == Values{expected, 8, 9});
  } while (std::ranges::next_permutation(rows).found);
  CHECK_SAYS(said(), "1 identifier on more than one row");
}

TEST_CASE_METHOD(Loading, "repeats can be refused", "[study]") {
  options.duplicates = Merge::refuse;
  CHECK_SAYS(refusal([&] { ranks("A\t1\nB\t2\nA\t3\nC\t4\n"); }), "on more than one row: A");
}

TEST_CASE_METHOD(Loading, "infinite scores stay at the ends, and rows that are no genes go",
                 "[study]") {
  const Study study = ranks("A\t-4\nB\tInf\nC\t-inf\nD\tNA\nNA\t50\nna\t1\nTotal\t60\n");
  CHECK(study.genes == Names{"A", "B", "C", "na"});
  const double edge = std::nextafter(4.0, 5.0);
  CHECK(study.contrasts[0].scores == Values{-4, edge, -edge, 1});
  for (const char* part :
       {"no score left out: D", "2 infinite scores", "empty or NA", "totals left out: Total"}) {
    CHECK_SAYS(said(), part);
  }
}

TEST_CASE_METHOD(Loading, "one column of genes is an ordered list, scored unweighted", "[study]") {
  notices.allow({"unranked-list"});
  const Study study = ranks("symbol\nC\nA\nD\nC\nB\n");
  CHECK(study.contrasts[0].scores == Values{4, 1, 5, 3});
  CHECK(study.contrasts[0].weight == 0);
  CHECK_SAYS(said(), "ordered list");
}

TEST_CASE_METHOD(Loading, "identifiers match exactly first, and loosely only when one fits",
                 "[study]") {
  use_sets("ONE\tna\tTP53\tABC\tXY\tENSG00000000007\t120\t12\tAC1\n");
  const Study study = ranks(
      "Tp53\t1\nABC\t2\nAbc\t3\nXy\t4\nxy\t5\nENSG00000000007.3\t6\n120.0\t7\n12.5\t8\nAC1.2\t-"
      "9\n");
  CHECK(members(study, study.contrasts[0], 0) ==
        Names{"120.0", "ABC", "ENSG00000000007.3", "Tp53"});
  CHECK(study.sets.listed_sizes == Numbers{7});
  for (const char* part :
       {"letter case: TP53 = Tp53", "version suffix", ".0: 120 = 120.0", "case or suffix: XY"}) {
    CHECK_SAYS(said(), part);
  }
}

TEST_CASE_METHOD(Loading, "of two columns of identifiers, the one that the sets use is taken",
                 "[study]") {
  CHECK(ranks("gene_id,symbol,t\nE1,A,1\nE2,B,2\nE3,C,-3\n").genes == Names{"A", "B", "C"});
}

TEST_CASE_METHOD(Loading, "doubtful lists get a warning, and a sound one none", "[study]") {
  ranks("A\t1\nB\t-2\nC\t3\nSEPT7\t4\n");
  CHECK(said().empty());
  use_sets("ONE\tna\tA\tP\tQ\tR\n");
  ranks("A\t1\n7-Sep\t1\n2021-03-01\t1\nMAR1\t2\n");
  for (const char* part :
       {"into dates, kept as they are: 7-Sep, 2021-03-01\n", "only 2 distinct scores",
        "all scores are positive", "only 1 of its 4 genes", "P, Q, R"}) {
    CHECK_SAYS(said(), part);
  }
  CHECK_SAYS(refusal([&] { ranks("X\t1\nY\t2\n"); }), "no gene of the sets (A, P, Q, R) is in");
}

TEST_CASE_METHOD(Loading, "exact matching forgives nothing", "[study]") {
  use_sets("ONE\tna\tA\tB\tC\t12\n");
  const std::string list = "A\t1\nb\t2\nC///X\t3\n12.0\t-4\nZ\t5\n";
  const Study loose = ranks(list);
  CHECK(members(loose, loose.contrasts[0], 0) == Names{"12.0", "A", "C", "b"});
  options.match = Match::exact;
  const Study exact = ranks(list);
  CHECK(members(exact, exact.contrasts[0], 0) == Names{"A"});
}

TEST_CASE_METHOD(Loading, "what stands in for a gene is none", "[study]") {
  CHECK(ranks("#N/A\t9\nA\t1\n---\t8\n-\t7\nC\t-2\n#REF!\t6\nN_ambiguous\t5\nnan\t3\n").genes ==
        Names{"A", "C", "nan"});
  CHECK_SAYS(said(), "4 rows left out");
}

TEST_CASE_METHOD(Loading, "genes that are named like months are not dates", "[study]") {
  ranks("A\t1\nC\t-2\nmars-1\t3\nsep-1\t4\noct-2\t5\nOCT-4\t6\n");
  CHECK(said().empty());
  ranks("A\t1\nC\t-2\n1-mars\t3\nsept-07\t4\nSep-7\t5\nMar-01\t6\n");
  CHECK_SAYS(said(), "4 gene names into dates");
}

TEST_CASE_METHOD(Loading, "the genes of one tissue need not be most of a collection's", "[study]") {
  notices.allow({"alphabetical-list"});
  // 4,000 genes in the sets and 6,000 in the list would share 1,200 by chance.
  const auto [shared, is_low] = GENERATE(table<int, bool>({{1500, false}, {300, true}}));
  std::string set = "ONE\tna";
  for (int gene = 0; gene < 4000; ++gene) set += fmt::format("\tG{}", gene);
  use_sets(set);
  std::string list;
  for (int row = 0; row < 6000; ++row)
    list += fmt::format("{}{}\t{}\n", row < shared ? 'G' : 'X', row, row - 99);
  options.max_size = 4000;
  ranks(list);
  CHECK((said().find("are among the 4,000 of the sets") != std::string::npos) == is_low);
}

TEST_CASE_METHOD(Loading, "a design matrix is matched by name, and chooses the samples",
                 "[study]") {
  input.expression = {write("matrix.csv", "gene,s1,s2,s3\nA,1,2,3\nC,4,5,6\n")};
  input.classes = write("sheet.csv", "id,arm\ns2,y\ns3,z\ns1,x\n");
  input.design_matrix = write("design.csv", "\"\",\"(Intercept)\",dose\ns3,1,0.5\ns1,1,2\n");
  const Tables tables = io::load(input, Mode::model, options, 1, notices).tables;
  CHECK(tables.expression.values == Values{1, 3, 4, 6});
  CHECK(tables.expression.annotations.columns.at(0).cells == Names{"x", "z"});
  CHECK(tables.design_matrix.columns.at(0).name == "(Intercept)");
  CHECK(tables.design_matrix.columns.at(1).cells == Names{"2", "0.5"});
  CHECK_SAYS(said(), "left out, having no row here: s2");
  input.design_matrix = input.classes;
  CHECK_SAYS(refusal([&] { (void)io::load(input, Mode::model, options, 1, notices); }),
             "\"x\" for s1 in column arm is not a number");
}

TEST_CASE_METHOD(Loading, "sets are parted by their size in the list", "[study]") {
  use_sets("SMALL\tna\tA\tZ\nGOOD\tna\tB\tA\tB\nALL\tna\tA\tB\tC\nGOOD\tna\tA\tB\n");
  options.min_size = 2;
  const Study study = ranks("A\t1\nB\t2\nC\t-3\n");
  CHECK(study.sets.names == Names{"ALL", "GOOD", "SMALL"});
  const study::Selection selection = study::select_sets(study, study.contrasts[0], options);
  CHECK(selection.tested == Numbers{1});
  REQUIRE(selection.left_out.size() == 2);
  CHECK(selection.left_out[0].reason == LeftOut::whole_list);
  CHECK(selection.left_out[1].size == 1);
  CHECK_SAYS(said(), "2 of 3 sets left out: 1 with fewer than 2 genes");
  CHECK_SAYS(study::describe(study, options), "list: 3 genes, 1 set to test, 2 left out");
  options.min_size = 4;
  CHECK_SAYS(refusal([&] { load(); }), "no set can be tested");
  use_sets("S\tna\tA\tB\nS\tna\tA\tC\n");
  CHECK_SAYS(refusal([&] { load(); }),
             "sets.gmt:2: set S is already defined, with other genes, on line 1");
}

TEST_CASE_METHOD(Loading, "an unusable column is skipped, and the others are as they are alone",
                 "[study]") {
  input.all_columns = true;
  const Study all =
      ranks("gene,p,bad,flat,q,void\nA,1,1,0,NA,NA\nB,NA,x,0,-2,NA\nC,-3,1,0,4,NA\nD,2,2,0,5,NA\n");
  REQUIRE(all.contrasts.size() == 2);
  CHECK(with_gaps(all.contrasts[0].scores) == Values{1, gap, -3, 2});
  REQUIRE(all.skipped.size() == 3);
  CHECK_SAYS(all.skipped[0].reason, "list.rnk:3: \"x\" for B in column bad");
  CHECK_SAYS(said(), "left out: B (likewise in 1 more list: q)");

  input.all_columns = false;
  input.score_column = "q";
  const Study alone = load();
  CHECK(alone.contrasts[0].name == all.contrasts[1].name);
  CHECK(alone.contrasts[0].scores == Values{-2, 4, 5});
  CHECK(members(alone, alone.contrasts[0], 0) == members(all, all.contrasts[1], 0));
}

TEST_CASE_METHOD(Loading, "each file of ranks is matched to the sets on its own", "[study]") {
  input.ranks = {write("human.rnk", "A\t1\nC\t-2\nD\t3\n"),
                 write("mouse.rnk", "a\t1\nb\t2\nD\t-3\n"), write("human.csv", "X,1\nY,-2\n")};
  const Study study = load();
  REQUIRE(study.contrasts.size() == 2);
  CHECK(members(study, study.contrasts[0], 0) == Names{"A"});
  CHECK(members(study, study.contrasts[1], 0) == Names{"a", "b"});
  CHECK(study.contrasts[0].name.ends_with("/human.rnk"));
  CHECK(study.skipped.at(0).name.ends_with("/human.csv"));
  input.ranks[2] = write("both.rnk", "A\t1\na\t2\nD\t-3\n");
  CHECK_SAYS(refusal([&] { load(); }), "a is not the sets' A here");
}

TEST_CASE_METHOD(Loading, "many files give each kind of notice once", "[study]") {
  for (int file = 0; file < 30; ++file) {
    input.ranks.push_back(write(fmt::format("{}.csv", file), "gene,t\na,1\nC,-2\nD,NA\nE,3\n"));
  }
  CHECK(load().contrasts.size() == 30);
  CHECK(notices.lines().size() == 3);
  CHECK_SAYS(said(), "0.csv: genes from gene, scores from t (likewise in 29 more files");
  CHECK_SAYS(said(), "A = a (likewise in 29 more files");
  CHECK_SAYS(said(), "D (likewise in 29 more lists");
}

TEST_CASE_METHOD(Loading, "a gene is repeated only if it is so within its cluster", "[study]") {
  const Study study = ranks("gene,avg_log2FC,cluster\nA,1,T\nC,-2,T\nA,-9,B\nD,4,B\nD,5,B\n");
  CHECK(with_gaps(study.contrasts.at(0).scores) == Values{-9, gap, 5});
  CHECK(with_gaps(study.contrasts.at(1).scores) == Values{1, -2, gap});
  CHECK_SAYS(said(),
             "list B: 1 identifier on more than one row, merged with --duplicates absmax: D\n");
}

TEST_CASE_METHOD(Loading, "probes collapse sample by sample, passing over missing values",
                 "[study]") {
  const auto [rule, expected] =
      GENERATE(table<std::optional<Merge>, Values>({{std::nullopt, {3, 2, gap, 4, 5, 1}},
                                                    {Merge::absmax, {3, 2, gap, 4, 5, -6}},
                                                    {Merge::mean, {2, 2, gap, 4, 3, -2.5}}}));
  options.collapse = rule;
  input.chip = write("map.chip", "Probe Set ID\tGene Symbol\np1\tA\np2\tC\np3\tA\np4\t---\n");
  const Study study = phenotype(
      two_classes, "p2,7,7,7,8,8,8\np4,9,9,9,9,9,9\np3,1,2,NA,4,5,-6\np1,3,NA,NA,4,1,1\n");
  CHECK(study.genes == Names{"A", "C"});
  Values both = expected;
  both.insert(both.end(), {7, 7, 7, 8, 8, 8});
  CHECK(with_gaps(study.expression) == both);
  CHECK_SAYS(said(), "having no gene in");
}

TEST_CASE_METHOD(Loading, "a chip also maps a ranked list", "[study]") {
  input.chip = write("map.csv", "ENSG00000000001,A\nENSG00000000002,C\nENSG00000000003,A\n");
  CHECK(ranks("ENSG00000000001.4\t2\nENSG00000000002.1\t1\nENSG00000000003.9\t-5\n")
            .contrasts[0]
            .scores == Values{-5, 1});
}

TEST_CASE_METHOD(Loading, "two classes give one contrast, and its direction is said", "[study]") {
  const Study study = phenotype({"class", "y", "x", "y", "x", "y", "x"});
  const Contrast& contrast = study.contrasts.at(0);
  CHECK(contrast.name == "y_vs_x");
  CHECK(contrast.labels == Values{1, 0, 1, 0, 1, 0});
  CHECK(contrast.metric == Metric::signal2noise);
  CHECK(contrast.genes == Numbers{0, 1, 2});  // The constant gene stays.
  CHECK_SAYS(said(), "a positive score means higher in y");
  CHECK_SAYS(said(), "permsea model");
}

TEST_CASE_METHOD(Loading, "more classes give each against the rest, or the contrasts asked for",
                 "[study]") {
  options.metric = Metric::diff;
  const Study each = phenotype(three_classes);
  REQUIRE(each.contrasts.size() == 3);
  CHECK(each.contrasts[1].name == "y_vs_rest");
  CHECK(each.contrasts[1].labels == Values{0, 0, 1, 1, 0, 0});
  options.contrasts = {"z:x", "y:rest"};
  const Study asked = load();
  CHECK(asked.contrasts.at(0).samples == Numbers{0, 1, 4, 5});
  CHECK(asked.contrasts.at(0).labels == Values{0, 0, 1, 1});
  CHECK(asked.contrasts.at(1).labels == each.contrasts[1].labels);
  options.contrasts = {"z:w"};
  CHECK_SAYS(refusal([&] { load(); }), "there is no class \"w\"");
}

TEST_CASE_METHOD(Loading, "a column of numbers is a profile, without the samples that lack one",
                 "[study]") {
  const Study study =
      phenotype({"age", "1.5", "NA", "3", "4", "4", "9"}, "A,1,2,3,4,5,6\nB,1,5,,,,\nC,1,,,,,2\n");
  const Contrast& contrast = study.contrasts.at(0);
  CHECK(contrast.continuous);
  CHECK(contrast.metric == Metric::pearson);
  CHECK(contrast.samples == Numbers{0, 2, 3, 4, 5});
  CHECK(contrast.labels == Values{1.5, 3, 4, 4, 9});
  CHECK(contrast.genes == Numbers{0, 2});
  options.metric = Metric::ttest;
  CHECK_SAYS(refusal([&] { load(); }), "age is continuous, but `metric=ttest`");
}

TEST_CASE_METHOD(Loading, "each profile of a numeric CLS file is a contrast", "[study]") {
  phenotype(two_classes);
  input.classes = write("n.cls", "#numeric\n#age\n1 2 3 4 5 6,5\n#dose\n0 0 0\n1 1 1\n");
  const Study study = load();
  CHECK(study.contrasts.at(0).labels == Values{1, 2, 3, 4, 5, 6.5});
  CHECK(study.contrasts.at(1).positive == "higher dose");
}

TEST_CASE_METHOD(Loading, "blocks are numbered, and refused if no label can move", "[study]") {
  options.blocks = "pair";
  CHECK(phenotype({"arm,pair", "x,p", "x,q", "x,r", "y,r", "y,p", "y,q"}).contrasts[0].blocks ==
        Numbers{0, 1, 2, 2, 0, 1});
  CHECK_SAYS(refusal([&] {
               phenotype({"arm,pair", "x,p", "x,p", "x,q", "y,r", "y,r", "y,r"});
             }),
             "no label can move");
  CHECK_SAYS(refusal([&] {
               phenotype({"arm,pair", "x,p", "x,", "x,q", "y,p", "y,q", "y,r"});
             }),
             "sample s2 has no pair");
}

TEST_CASE_METHOD(Loading, "a gene with no value in one class leaves the list", "[study]") {
  CHECK(phenotype(two_classes, "A,1,2,3,,,\nB,,,4,3,,\nC,2,2,2,2,2,2\n").contrasts[0].genes ==
        Numbers{1, 2});
  CHECK_SAYS(said(), "no value in one class left out: A");
}

TEST_CASE_METHOD(Loading, "a ratio is refused if any labeling could have a mean of 0 or less",
                 "[study]") {
  options.metric = Metric::log2ratio;
  const std::string others = "B,1,1,1,1,1,1\nC,1,1,1,2,2,2\n";
  // The lowest three sum to 1. With one value missing, a class may hold only -3 and 2.
  CHECK(phenotype(two_classes, "A,-3,9,9,2,2,9\n" + others).contrasts[0].genes.size() == 3);
  CHECK_SAYS(refusal([&] { phenotype(two_classes, "A,-3,9,9,2,2,NA\n" + others); }),
             "once labels are shuffled: A");
  options.null = "genes";
  purpose.shuffles_labels = false;
  CHECK(load().contrasts[0].genes.size() == 3);
  CHECK_SAYS(refusal([&] { phenotype(two_classes, "A,-3,1,2,2,2,2\n" + others); }), "0 or less: A");
}

TEST_CASE_METHOD(Loading, "unfit expression data is refused or warned of", "[study]") {
  CHECK_SAYS(refusal([&] {
               phenotype({"class", "x", "x", "y", "y", "y", "y"});
             }),
             "class x has 2 samples");
  CHECK_SAYS(refusal([&] {
               phenotype({"class", "x", "x", "x", "x", "x", "x"});
             }),
             "no two classes");
  CHECK_SAYS(refusal([&] { phenotype(two_classes, "A,1,2,-Inf,4,5,6\nC,1,2,3,4,5,6\n"); }),
             "gene A has the value -inf in sample s3");
  CHECK(said().find("skewed") == std::string::npos);
  phenotype(two_classes, "A,0,12,0,3400,5,6\nC,1,2,3,4,5,6\n");
  CHECK_SAYS(said(), "skewed");
}

}  // namespace permsea::test

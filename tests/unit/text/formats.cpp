// Each format on a file small enough to read by eye.
#include "io/text/chip.hpp"
#include "io/text/sheet.hpp"
#include "reading.hpp"

namespace permsea::test {
namespace {

using Values = std::vector<double>;

struct Formats : Reading {
  Sheet sheet(const std::string& content) {
    return read(content, [](io::TextFile& file) {
      return read_sheet(file, {"s1", "s2", "s3", "X4.a"}).sheet;
    });
  }

  std::string flaw(const std::string& content) {
    const auto found = ranks(content).lists.at(0).flaw;
    return found ? found->what() : "";
  }
};

}  // namespace

TEST_CASE_METHOD(Formats, "the genes and scores of other programs' tables are found", "[input]") {
  const auto [content, announcement] = GENERATE(table<std::string, std::string>({
      {"\"\",\"baseMean\",\"log2FoldChange\",\"stat\",\"padj\"\n\"A\",9,7,2,NA\n\"B\",9,7,-1,0.1\n",
       "from stat"},
      {"logFC\tAveExpr\tt\tP.Value\nA\t7\t9\t2\t0.1\nB\t7\t9\t-1\t0.1\n", "from t"},
      {",logFC,logCPM,F\nA,2,9,30\nB,-1,9,20\n", "from logFC"},
      {"p_val avg_log2FC pct.1\nA 0 2 0.5\nB 0.1 -1 0.5\n", "from avg_log2FC"},
      {"\"\",\"value\",\"protein\"\n\"1\",2,\"A\"\n\"2\",-1,\"B\"\n", "genes from protein"},
      {"#gene\tlogFC\tt\nA\t7\t2\nB\t7\t-1\n", "from t"},
      {"stat,baseMean,\n2,9.5,A\n-1,9.5,B\n", "genes from column3"},
      {"Exported by,Ann\ngene,z\n=\"A\",+2\nB,−1\n", "\"Exported by\""},
      {"sep=;\n;;\n;gene;z\n;A;2\n;B;-1\n", "scores from z"},
  }));
  INFO(content);
  const RankTable read = ranks(content);
  CHECK(read.ids == Names{"A", "B"});
  CHECK(read.lists.at(0).scores == Values{2, -1});
  CHECK_SAYS(said(), announcement);
}

TEST_CASE_METHOD(Formats, "columns can be chosen by name or position", "[input]") {
  const std::string content = "ensembl,symbol,x,y\nE1,A,1,3\nE2,B,2,4\n";
  CHECK_SAYS(refusal([&] { ranks(content); }), "cannot tell which column is the score: x, y");
  input.id_column = "2";
  input.score_column = "Y";
  const RankTable read = ranks(content);
  CHECK(read.ids == Names{"A", "B"});
  CHECK(read.lists.at(0).name == "y");
  CHECK(read.lists.at(0).scores == Values{3, 4});
  input.score_column = "z";
  CHECK_SAYS(refusal([&] { ranks(content); }), "Choose from: ensembl, symbol, x, y");
}

TEST_CASE_METHOD(Formats, "a long table gives one list for each cluster", "[input]") {
  const RankTable read =
      ranks(",p_val,avg_log2FC,cluster,gene\nA,0,2,1,A\nB,0,-1,0,B\nA.1,0,3,0,A\n");
  CHECK(read.ids == Names{"B", "A", "A"});
  REQUIRE(read.lists.size() == 2);
  CHECK(read.lists[0].name == "0");
  CHECK(read.lists[0].scores == Values{-1, 3});
  CHECK(read.lists[1].first_row == 2);
}

TEST_CASE_METHOD(Formats, "signed-p puts p = 0 beyond the smallest p, by fold change", "[input]") {
  input.score = "signed-p";
  const std::string content =
      "gene,logFC,PValue\nA,2,0.01\nB,-1,0.001\nC,1,0\nD,-3,1e-400\nE,1,NA\nF,NA,0.1\n";
  // 3 + 1/2 and 3 + 3/4.
  CHECK(with_gaps(ranks(content).lists.at(0).scores) == Values{2, -3, 3.5, -3.75, gap, gap});
  CHECK_SAYS(said(), "2 genes with p = 0");
  CHECK_SAYS(refusal([&] { ranks(content + "G,1,7\n"); }), "the p-value of G is 7");
}

TEST_CASE_METHOD(Formats, "a doubtful number is refused with its line", "[input]") {
  CHECK_SAYS(flaw("A\t1\n\nB\t1.3.7\nC\t2\nD\t3\n"), "file:3: \"1.3.7\" for B is not a number");
  CHECK_SAYS(flaw("gene\tz\nA\toops\nB\t1\nC\t2\n"), "file:2: \"oops\"");
  CHECK_SAYS(flaw("A\t1,250\nB\t12\nC\t-3,500\n"), "either decimals or thousands");
  CHECK_SAYS(flaw("A\t1,5\nB\t2.5\n"), "2.5 on line 2 has a point");
  CHECK_SAYS(flaw("A\t1\nB\t1e999\nC\t2\nD\t3\n"), "file:2");
  CHECK(ranks("A\t1,250\nB\t0,125\n").lists.at(0).scores == Values{1.25, 0.125});
  CHECK_SAYS(refusal([&] { matrix("gene\ta\tb\tc\nA\t1\t2\t1,234.5\nB\t1\t2\t2,234.5\n"); }),
             "\"1,234.5\" for A in column c");
}

TEST_CASE_METHOD(Formats, "a row of the wrong width is refused with its line", "[input]") {
  const std::string start = "gene,a,b\nA,1,2\nB,3,4\nC,5,6\n";
  CHECK_SAYS(refusal([&] { matrix(start + "D,7\n"); }), "file:5: row \"D\" has 2 cells");
  CHECK_SAYS(refusal([&] { matrix(start + "D,7,8,9\n"); }), "file:5: row \"D\" has 4 cells");
  // Decimal commas without quotes must not lose their decimals.
  CHECK_SAYS(refusal([&] { ranks("gene,score\nA,1,5\nB,2,25\n"); }),
             "file:2: row \"A\" has 3 cells");
}

TEST_CASE_METHOD(Formats, "row numbers are never genes, sorted or not", "[input]") {
  CHECK_SAYS(refusal([&] { ranks(",stat\n1,0.5\n2,0.1\n3,-1\n4,2\n"); }), "row numbers");
  CHECK_SAYS(refusal([&] { ranks(",stat\n4,2\n1,0.5\n2,0.1\n3,-1\n"); }), "row numbers");
  CHECK(ranks("1\t2\n9\t0.5\n10\t0.1\n12\t-1\n").ids == Names{"1", "9", "10", "12"});
}

TEST_CASE_METHOD(Formats, "every matrix format gives the same values", "[input]") {
  const std::string content = GENERATE(
      "#1.2\n2\t2\nNAME\tDescription\t1\t2\nA\t\t1.5\t\nB\t7\t3\t4\n",
      "#1.2\n2 2\nNAME\t1\t2\nA\t1.5\tNA\nB\t3\t4\n",
      "#1.3\n2\t2\t2\t1\nid\tx\ty\t1\t2\ndose\tna\tna\t5\t6\nA\tu\t8\t1.5\tNaN\nB\tv\t9\t3\t4\n",
      "Description\tAccession\t1\t\t2\n\n2\nna\tA\t1.5\tP\t\tA\nna\tB\t3\tP\t4\tP\n",
      "NAME\tDESCRIPTION\t1\t2\nA\tna\t1.5\tNA\nB\tna\t3\t4\n",
      "Geneid\tChr\tLength\t1\t2\nA\t1\t900\t1.5\tNA\nB\t2\t800\t3\t4\n", ",1,2\nA,1.5,\nB,3,4\n");
  INFO(content);
  const Matrix read = matrix(content);
  CHECK(read.ids == Names{"A", "B"});
  CHECK(read.samples == Names{"1", "2"});
  CHECK(with_gaps(read.values) == Values{1.5, gap, 3, 4});
}

TEST_CASE_METHOD(Formats, "a header that lies about the matrix is refused", "[input]") {
  const std::string rows = "NAME\tDescription\ta\tb\nA\tna\t1\t2\n";
  CHECK_SAYS(refusal([&] { matrix("#1.2\n3\t2\n" + rows); }), "promises 3 rows, but there are 1");
  CHECK_SAYS(refusal([&] { matrix("#1.2\n1\t5\n" + rows); }),
             "promises 5 samples, but there are 2");
  CHECK_SAYS(refusal([&] { matrix("#1.2\n99999999999999999999999\t2\n" + rows); }), "limit of");
  CHECK_SAYS(refusal([&] { matrix("#1.2\nmany\n" + rows); }), "not the size of a GCT matrix");
}

TEST_CASE_METHOD(Formats, "every set format gives the same sets", "[input]") {
  const std::string content = GENERATE(
      "ONE\tfirst set\tA\tB\tC\nTWO\t\tC\tD\n",
      "ONE\t\tA,1.0\tB,0.5\tC,1\t\nTWO\t\tC,1.0\tD,1.0\t\n", "ONE na A B C\nTWO na C D\n",
      "ONE\tTWO\nfirst\tsecond\nA\tC\nB\tD\nC\n", "ONE,TWO\n,\nA,C\nB,D\nC,\n",
      "A\tONE\nB\tONE\nC\tONE\nC\tTWO\nD\tTWO\n",
      "gs_cat,gs_name,entrez_gene,gene_symbol\nH,ONE,1,A\nH,TWO,3,C\nH,ONE,2,B\nH,ONE,3,C\nH,TWO,4,"
      "D\n",
      R"({"ONE": {"pmid": null, "filteredBySimilarity": ["X"], "geneSymbols": ["A", "B", "C"]}, "TWO": ["C", "D"]})");
  INFO(content);
  CHECK(sets(content) == "ONE=A B C;TWO=C D;");
}

TEST_CASE_METHOD(Formats, "a square of genes is GMT or GMX by its content, not its name",
                 "[input]") {
  const std::string expected = "P=A B;Q=B C;R=C A;";
  CHECK(sets("P\tp\tA\tB\nQ\tq\tB\tC\nR\tr\tC\tA\n", "wrong.gmx") == expected);
  CHECK(sets("P\tQ\tR\np\tq\tr\nA\tB\tC\nB\tC\tA\n", "wrong.gmt") == expected);
}

TEST_CASE_METHOD(Formats, "one gene a line is one set", "[input]") {
  CHECK(sets("# mine\nA\nB\n", "mine.txt") == "mine=A B;");
  CHECK(sets("ONE\n# https://example.org/ONE\nA\nB\n") == "ONE=A B;");
}

TEST_CASE_METHOD(Formats, "JSON that is not a collection of sets is refused", "[input]") {
  CHECK_SAYS(refusal([&] { sets("{\n\"ONE\": [\"A\",\n"); }), "file:2: the JSON is malformed");
  CHECK_SAYS(refusal([&] { sets(R"({"ONE": {"size": 3}})"); }), "\"ONE\" has no list of genes");
  CHECK_SAYS(refusal([&] { sets(R"([{"name": "ONE"}])"); }), "the JSON is a list");
}

TEST_CASE_METHOD(Formats, "CLS files and sample sheets give the same classes", "[input]") {
  const std::string content = GENERATE(
      "4 2 1\n# x y\nx y y x\n", "4\t2\t1\t\n#\tx\ty\t\n0\t1\t1\t0\n", "4,2,1,\n#x,y,,\nx,y,y,x\n",
      "4 2 1\n#x y\nX\nY\nY\nX\n", "4 2 1\nx y\nx y y x\n", "4 2 1\n# y x\nx y y x\n",
      "4 2 1\n# x y\n1 0 0 1\n", "class,sample\nx,4-a\ny,s3\ny,s2\nx,s1\n",
      "class\ns1 x\ns2 y\ns3 y\nX4.a x\n", "s1;x\ns2;y\ns3;y\nX4.a;x\n");
  INFO(content);
  const Sheet read = sheet(content);
  REQUIRE(read.columns.size() == 1);
  CHECK(read.columns[0].cells == Names{"x", "y", "y", "x"});
}

TEST_CASE_METHOD(Formats, "CLS labels that can be read two ways get a warning", "[input]") {
  sheet("4 2 1\n# x y\n0 0 1 1\n");
  CHECK(said().find("warning") == std::string::npos);
  sheet("4 2 1\n# x y\n1 1 0 0\n");
  CHECK_SAYS(said(), "1 as x, 0 as y. Use the class names");
  sheet("4 2 1\n# x y\ny y x x\n");
  CHECK_SAYS(said(), "so the first class is x");
}

TEST_CASE_METHOD(Formats, "labels that do not match the columns are refused", "[input]") {
  const auto [content, cause] = GENERATE(table<std::string, std::string>({
      {"3 2 1\n# x y\nx y y\n", "3 labels, but the expression matrix has 4 samples"},
      {"4 2 1\n# x y\nx y y\n", "promises 4 samples"},
      {"4 2 1\n# x y\nx y z x\n", "do not fit the classes"},
      {"#numeric\n#age\n1 2 3\n", "3 values, but"},
      {"id,class\ns1,x\ns2,y\ns9,y\nX4.a,x\n", "matrix: s3; its unmatched rows are s9"},
      {"id,class\ns1,x\ns2,y\ns3,y\nX4.a,x\nS2,x\n", "S2 has two rows"},
  }));
  const std::string& text = content;
  CHECK_SAYS(refusal([&] { sheet(text); }), cause);
}

TEST_CASE_METHOD(Formats, "a probe's first line in a chip wins", "[input]") {
  const Chip chip =
      read("Gene Symbol\tProbe Set ID\tGene Title\nA\tp1\tt\nB\tp1\tt\n---\tp2\nC /// D\tp3\tt\n",
           [&](io::TextFile& file) { return read_chip(file, known).chip; });
  const auto gene = [&](const char* probe) {
    return chip.genes.at(chip.probes.find(probe).value_or(99));
  };
  CHECK(Names{gene("p1"), gene("p2"), gene("p3")} == Names{"A", "", "C /// D"});
  CHECK_SAYS(said(), "1 probe with several genes");
}

}  // namespace permsea::test

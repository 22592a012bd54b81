// Tables as other programs write them. What is read must not depend on the order of their rows or
// columns, and a table that leaves a doubt is refused with the flag that settles it.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <random>
#include <set>

#include "io/text/chip.hpp"
#include "io/text/sheet.hpp"
#include "reading.hpp"

namespace permsea::test {
namespace {

using Rows = std::vector<Names>;
using Values = std::vector<double>;
using Lists = std::map<std::string, std::map<std::string, double>>;
using Sets = std::map<std::string, std::set<std::string>>;

constexpr int genes = 30;
constexpr unsigned orders = 12;

std::string symbol(int gene) { return fmt::format("G{}", gene); }
std::string entrez(int gene) { return std::to_string(7 + 19 * gene); }
double effect(int gene) { return gene - 14.5; }
std::string text(double value) { return fmt::format("{}", value); }

/// Order 0 leaves the rows and columns as they are.
std::string shuffled(const Names& header, Rows rows, unsigned order, bool with_columns = true) {
  std::mt19937 random(order);
  io::Indices columns = io::first_indices(rows[0].size());
  if (order > 0) std::ranges::shuffle(rows, random);
  if (order > 0 && with_columns) std::ranges::shuffle(columns, random);
  if (!header.empty()) rows.insert(rows.begin(), header);
  std::string table;
  for (const Names& row : rows) {
    for (const std::size_t column : columns) table += row[column] + '\t';
    table.back() = '\n';
  }
  return table;
}

template <typename RowOf>
Rows rows_of(int count, RowOf row_of) {
  Rows rows;
  for (int row = 0; row < count; ++row) rows.push_back(row_of(row));
  return rows;
}

struct Evidence : Reading {
  Evidence() {
    for (int gene = 0; gene < 20; ++gene) known.add(symbol(gene));
    for (int gene = 0; gene < genes; ++gene) effects[symbol(gene)] = effect(gene);
    for (int row = 0; row < 24; ++row) memberships[term(row)].insert(symbol(member(row)));
  }

  static std::string term(int row) { return fmt::format("GO:000100{}", row / 6); }
  static int member(int row) { return row * 5 % 22; }

  Lists lists(const std::string& content) {
    const RankTable table = ranks(content);
    Lists found;
    for (const ScoreColumn& list : table.lists) {
      for (std::size_t i = 0; i < list.scores.size(); ++i)
        found[list.name][table.ids[list.first_row + i]] = list.scores[i];
    }
    return found;
  }

  Sets sets_in(const std::string& content) {
    const Collection all = collection(content);
    Sets found;
    for (const ListedSet& set : all.sets) {
      for (const std::uint32_t id : set.members) found[set.name].insert(all.ids.names()[id]);
    }
    return found;
  }

  io::MatchedSheet sheet(const std::string& content, const Names& columns) {
    return read(content, [&](io::TextFile& file) { return read_sheet(file, columns); });
  }

  std::map<std::string, double> effects;
  Sets memberships;
};

}  // namespace

TEST_CASE_METHOD(Evidence, "a score must agree in sign with the fold change", "[input]") {
  const Rows unsigned_test = rows_of(genes, [](int g) {
    return Names{symbol(g), text(effect(g)), text(4 * effect(g) * effect(g))};
  });
  const Rows opposite = rows_of(genes, [](int g) {
    return Names{symbol(g), text(effect(g)), text(-effect(g))};
  });
  const Rows artefacts = rows_of(genes, [](int g) {
    return Names{symbol(g), g == 14 ? "25" : text(effect(g) / 3), text(effect(g))};
  });
  for (unsigned order = 0; order < orders; ++order) {
    CHECK(lists(shuffled({"gene", "log2FoldChange", "stat"}, unsigned_test, order)).at("file") ==
          effects);
    CHECK(lists(shuffled({"gene", "logFC", "LR"}, unsigned_test, order)).at("file") == effects);
    CHECK(lists(shuffled({"gene", "logFC", "t"}, opposite, order)).at("file") == effects);
    CHECK(lists(shuffled({"names", "logfoldchanges", "scores"}, artefacts, order)).at("file") ==
          effects);
  }
  CHECK_SAYS(said(), "stat has no sign, so log2FoldChange is used; --score signed-root");
  CHECK_SAYS(said(), "sign(logFC) x sqrt(LR)");
  CHECK_SAYS(said(), "t does not agree in sign with logFC");

  CHECK(lists(shuffled({"gene", "log2FC_shrunk", "stat"}, unsigned_test, 1)).at("file") == effects);
  CHECK_SAYS(refusal([&] {
               lists(shuffled({"gene", "logFC.a", "logFC.b"}, opposite, 1));
             }),
             "`score_column`");

  input.score = "signed-root";
  for (auto& entry : effects) entry.second *= 2;
  CHECK(lists(shuffled({"gene", "logFC", "F"}, unsigned_test, 1)).at("file") == effects);
  CHECK_SAYS(refusal([&] {
               lists(shuffled({"gene", "logFC", "stat"}, opposite, 1));
             }),
             "needs no `score=signed-root`");
  input.score = "column";
  CHECK_SAYS(refusal([&] { ranks("gene,t,t\nG1,1,2\nG2,-1,3\n"); }), "`score_column`");
}

TEST_CASE_METHOD(Evidence, "a table is several lists where genes repeat across a column",
                 "[input]") {
  const Rows msstats = rows_of(2 * genes, [](int row) {
    const int g = row % genes;
    return Names{symbol(g), row < genes ? "a-c" : "b-c", text(effect(g)),
                 std::to_string(4 + row % 3), row % 7 == 0 ? "oneConditionMissing" : "NA"};
  });
  const Rows muscat = rows_of(4 * genes, [](int row) {
    const int g = row % genes;
    const int list = row / genes;
    return Names{symbol(g), row < 2 * genes ? "T" : "B", list % 2 == 0 ? "x" : "y",
                 text(effect(g) + list), row % 4 == 0 ? "yes" : "no"};
  });
  const Rows doses = rows_of(2 * genes, [](int row) {
    return Names{symbol(row % genes), row < genes ? "0.5" : "2.5",
                 text(effect(row % genes) * (row < genes ? 1 : 2))};
  });
  for (unsigned order = 0; order < orders; ++order) {
    CHECK(lists(shuffled({"Protein", "Label", "log2FC", "DF", "issue"}, msstats, order)) ==
          Lists{{"a-c", effects}, {"b-c", effects}});
    const Lists four =
        lists(shuffled({"gene", "tissue", "drug", "logFC", "significant"}, muscat, order));
    CHECK(four.size() == 4);
    CHECK(four.at(four.contains("T_x") ? "T_x" : "x_T") == effects);
    CHECK(lists(shuffled({"gene", "dose", "t"}, doses, order)).at("0.5") == effects);
  }
  input.list_columns = {"none"};
  CHECK(lists(shuffled({"gene", "dose", "t"}, doses, 0)).size() == 1);
  input.list_columns = {"significant"};
  CHECK(lists(shuffled({"gene", "tissue", "drug", "logFC", "significant"}, muscat, 0))
            .contains("yes"));
}

TEST_CASE_METHOD(Evidence, "the probes of a gene do not make a table several lists", "[input]") {
  const Rows probes = rows_of(2 * genes, [](int row) {
    return Names{fmt::format("{}_at", row), symbol(row / 2), text(effect(row) / 2),
                 row % 3 == 0 ? "up" : "down", fmt::format("chr{}", row / 20)};
  });
  for (unsigned order = 0; order < orders; ++order) {
    CHECK(lists(shuffled({"ID", "Gene.symbol", "t", "direction", "place"}, probes, order)).size() ==
          1);
  }
  // Four fifths of the repeats lie across batches: too many for chance, too few for two lists.
  const Rows doubtful = rows_of(2 * genes, [](int row) {
    return Names{symbol(row % genes), row < 36 ? "p" : "q", text(effect(row))};
  });
  CHECK_SAYS(refusal([&] {
               lists(shuffled({"gene", "batch", "t"}, doubtful, 0));
             }),
             "`list_column`");
}

TEST_CASE_METHOD(Evidence, "the genes are in the column that matches best", "[input]") {
  // Far below the rows that tell what a column holds.
  const Rows late = rows_of(300, [](int row) {
    return Names{fmt::format("p{}", row), row < 270 ? "" : symbol(row - 270), text(row)};
  });
  CHECK(ranks(shuffled({"ID", "Gene.symbol", "t"}, late, 0)).ids.back() == "G29");
  const Rows pairs = rows_of(genes, [](int g) {
    return Names{symbol(g), symbol(genes - 1 - g), text(g)};
  });
  CHECK_SAYS(refusal([&] {
               ranks(shuffled({"ligand", "receptor", "t"}, pairs, 0));
             }),
             "`id_column`");

  // The numbers of the probes include more of the sets' Entrez ids than the genes do.
  for (int gene = 0; gene < genes; ++gene) know({entrez(gene)});
  const Rows numbered = rows_of(600, [](int row) {
    return Names{std::to_string(601 - row), row < 15 ? entrez(row) : "", text(row + 0.5)};
  });
  CHECK(ranks(shuffled({"ID", "Gene.ID", "t"}, numbered, 0)).ids[1] == "26");
  // A first column of whole numbers may be of counts, or of Entrez ids.
  CHECK(matrix("a,b,entrez\n7,1,26\n26,2,45\n45,3,900\n").samples == Names{"a", "b"});
  CHECK(matrix("eg,note,a,b\n7,x,1,2\n26,y,3,4\n").values == Values{1, 2, 3, 4});
}

TEST_CASE_METHOD(Evidence, "a cell with several genes stands for the first that matches",
                 "[input]") {
  const std::string content =
      "G1///X\t1\nY /// G2\t2\nG3;G4\t3\nZ,G5\t4\nG6|7157\t5\n1,2-diol\t6\n";
  CHECK(ranks(content).ids == Names{"G1", "G2", "G3", "G5", "G6", "1,2-diol"});
  input.joined_names = "keep";
  CHECK(ranks(content).ids[0] == "G1///X");
  input.joined_names = "drop";
  CHECK(ranks(content).ids == Names(6));
}

TEST_CASE_METHOD(Evidence, "a row that starts with # is data if it looks like the others",
                 "[input]") {
  const std::string content = "# made today\n#7\t1\nG1\t2\n#G2\t3\n# old\t4\n#a remark\nG3\t5\n";
  CHECK(ranks(content).ids == Names{"#7", "G1", "G3"});
  CHECK_SAYS(said(), "read as data: \"#7\"");
  CHECK_SAYS(said(), "commented out: \"#G2\", \"# old\"");
  CHECK(sheet("id,arm\n#1,x\n#2,y\n", {"#2", "#1"}).sheet.columns.at(0).cells == Names{"y", "x"});
  CHECK(sets("# sets\tof mine\n#1\tna\tG1\tG2\nTWO\tna\tG3\tG4\n") == "#1=G1 G2;TWO=G3 G4;");
  input.hash_rows = "comments";
  CHECK(ranks(content).ids == Names{"G1", "G3"});
  input.hash_rows = "data";
  CHECK(ranks(content).ids.size() == 5);
}

TEST_CASE_METHOD(Evidence, "a table of sets reads alike in any order, with or without a header",
                 "[input]") {
  const Rows two = rows_of(24, [](int row) { return Names{term(row), symbol(member(row))}; });
  const Rows wide = rows_of(24, [](int row) {
    return Names{
        symbol(member(row)),        term(row),           "https://example.org/" + term(row),
        row < 12 ? "one" : "other", entrez(member(row)), "Homo sapiens"};
  });
  for (unsigned order = 0; order < orders; ++order) {
    INFO(order);
    CHECK(sets_in(shuffled({}, two, order)) == memberships);
    CHECK(sets_in(shuffled({"from", "to"}, two, order)) == memberships);
    CHECK(sets_in(shuffled({}, wide, order)) == memberships);
    CHECK(sets_in(shuffled({"gene_symbol", "gs_name", "gs_url", "source", "entrez_gene", "species"},
                           wide, order)) == memberships);
  }
  // Of two columns that cross, one of accessions is the sets; otherwise there is no telling.
  const Rows coded = rows_of(24, [](int row) {
    return Names{symbol(member(row)), term(row), row % 2 == 0 ? "IEA" : "TAS",
                 fmt::format("PMID:1000{}", row % 5)};
  });
  CHECK(sets_in(shuffled({}, coded, 1)) == memberships);
  const Rows crossed = rows_of(24, [](int row) {
    return Names{symbol(member(row)), "a " + term(row), fmt::format("k{}", row % 3)};
  });
  CHECK_SAYS(refusal([&] { sets_in(shuffled({}, crossed, 0)); }), "`set_column`");
  input.set_columns = {"2"};
  CHECK(sets_in(shuffled({}, crossed, 0)).at("a " + term(0)) == memberships.at(term(0)));
}

TEST_CASE_METHOD(Evidence, "GO's annotation files lose the rows that say NOT", "[input]") {
  const auto gaf_row = [](const std::string& gene, const std::string& qualifier,
                          const std::string& go) {
    return Names{
        "UniProtKB", "Q" + gene,    gene,      qualifier,    go,         "PMID:1",  "IDA", "", "P",
        "a protein", gene + "|G19", "protein", "taxon:9606", "20200101", "UniProt", "",    ""};
  };
  Rows gaf =
      rows_of(24, [&](int row) { return gaf_row(symbol(member(row)), "involved_in", term(row)); });
  gaf.push_back(gaf_row("G19", "NOT|involved_in", term(0)));
  CHECK(sets_in("!gaf-version: 2.2\n!\n" + shuffled({}, gaf, 1, false)) == memberships);
  CHECK(sets_in(shuffled({}, gaf, 2, false)) == memberships);
  CHECK_SAYS(said(), "1 row with the qualifier NOT left out");

  know({"7", "26", "45"});
  CHECK(sets("#tax_id\tGeneID\tGO_ID\tEvidence\tQualifier\tGO_term\tPubMed\tCategory\n"
             "9606\t7\tGO:0000001\tIEA\tenables\tone\t26|45\tFunction\n"
             "9606\t26\tGO:0000001\tIDA\tNOT enables\tone\t-\tFunction\n"
             "9606\t45\tGO:0000001\tIDA\tenables\tone\t-\tFunction\n"
             "9606\t26\tGO:0000002\tIDA\tinvolved_in\ttwo\t-\tProcess\n") ==
        "GO:0000001=7 45;GO:0000002=26;");
}

TEST_CASE_METHOD(Evidence, "a cell of a table of sets may hold several terms or genes", "[input]") {
  CHECK(sets("G1\tGO:0000001,GO:0000002\nG2\t-\nG3\tGO:0000002\n") ==
        "GO:0000001=G1;GO:0000002=G1 G3;");
  CHECK(sets("G1\tdeath; growth\nG2\tgrowth\nG3\tdeath\n") == "death=G1 G3;growth=G1 G2;");
  CHECK(sets("term\tgene\nx, y; z\tG1\nx, y; z\tG2\nz\tG1\n") == "x, y; z=G1 G2;z=G1;");
  CHECK(sets("ONE\tG1,G2,X\nTWO\tG2,G3\n") == "ONE=G1 G2 X;TWO=G2 G3;");
  CHECK(sets("term\tcount\tgeneID\nONE\t2\tG1/G2\nTWO\t2\tG2/G3\n") == "ONE=G1 G2;TWO=G2 G3;");
}

TEST_CASE_METHOD(Evidence, "genes in place of descriptions are members", "[input]") {
  CHECK(sets("ONE\tTWO\nG1\tG4\nG2\tG5\nG3\n") == "ONE=G1 G2 G3;TWO=G4 G5;");
  CHECK(sets("G1_TARGETS\tG1\tG2\tG3\nG4_TARGETS\tG4\tG5\tG6\n") ==
        "G1_TARGETS=G2 G3;G4_TARGETS=G5 G6;");
  const std::string bare = "ONE\tG1\tG2\tG3\nTWO\tG4\tG5\n";
  CHECK(sets(bare) == "ONE=G1 G2 G3;TWO=G4 G5;");
  input.set_descriptions = "yes";
  CHECK(sets(bare) == "ONE=G2 G3;TWO=G5;");
}

TEST_CASE_METHOD(Evidence, "a sheet finds its samples among the columns", "[input]") {
  const std::string content = "arm,sample\nx,T1\ny,T10\n";
  for (const Names& columns :
       {Names{"Score", "T10", "T1"}, Names{"Length", "out/T10/T10.bam", "out/T1/T1.bam"},
        Names{"n", "T10_S2_L001", "T1_S7_L002"},
        Names{"n", "T10Aligned.out.bam", "T1Aligned.out.bam"}}) {
    const io::MatchedSheet matched = sheet(content, columns);
    CHECK(matched.samples == io::Indices{1, 2});
    CHECK(matched.sheet.columns.at(0).cells == Names{"y", "x"});
  }
  CHECK(said().find("warning") == std::string::npos);
  CHECK(sheet("file,arm\nbam/T1.bam,x\nbam/T2.bam,y\n", {"T2", "T1"}).sheet.columns.at(0).cells ==
        Names{"y", "x"});
  CHECK(sheet(content, {"T1", "T2", "T10"}).samples == io::Indices{0, 2});
  CHECK_SAYS(said(), "left out, having no row here: T2");
  CHECK_SAYS(refusal([&] {
               sheet(content, {"iBAQ T1", "iBAQ T10", "LFQ intensity T1", "LFQ intensity T10"});
             }),
             "\"LFQ intensity *\", \"iBAQ *\"\n  Choose them with `sample_columns`");
  CHECK_SAYS(refusal([&] { sheet("a,b\nT1,T2\nT2,T1\n", {"T1", "T2"}); }), "`sample_id_column`");
  CHECK(sheet("2 2 1\n# x y\nx y\n", {"tx_start", "T1", "percent_gc", "T2"}).samples ==
        io::Indices{1, 3});
  input.sample_columns = {"LFQ *", "End"};
  CHECK(matrix("gene,iBAQ a,LFQ a,End\nG1,1;2,2,3\nG2,4,5,6\nG3,7,8,9\n").values ==
        Values{2, 3, 5, 6, 8, 9});
}

TEST_CASE_METHOD(Evidence, "a matrix may have its samples in rows", "[input]") {
  const Matrix turned = matrix("arm,G1,G2,sample,G3\nx,1,2,a,3\nx,4,5,b,6\ny,7,8,c,9\n");
  CHECK(turned.samples == Names{"a", "b", "c"});
  CHECK(turned.values == Values{1, 4, 7, 2, 5, 8, 3, 6, 9});
  CHECK(turned.annotations.columns.at(0).cells == Names{"x", "x", "y"});
  CHECK(matrix("gene,G1,G2,G3\nG4,1,2,3\nG5,4,5,6\n").samples == Names{"G1", "G2", "G3"});
  input.samples_in = "rows";
  CHECK(matrix("gene,G1,G2,G3\nG4,1,2,3\nG5,4,5,6\n").samples == Names{"G4", "G5"});
}

TEST_CASE_METHOD(Evidence, "a GEO series describes its samples, and must be whole", "[input]") {
  const std::string series =
      "!Series_title\t\"A study\"\n\n!Sample_characteristics_ch1\t\"agent: x\"\t\"age: 7\"\n"
      "!Sample_characteristics_ch1\t\"\"\t\"agent: y\"\n!series_matrix_table_begin\n"
      "\"ID_REF\"\t\"GSM1\"\t\"GSM2\"\n\"G1\"\t1\tnull\n\"G2\"\t3\t4\n";
  const Matrix read = matrix(series + "!series_matrix_table_end\n");
  CHECK(with_gaps(read.values) == Values{1, gap, 3, 4});
  CHECK(read.annotations.columns.at(0).name == "agent");
  CHECK(read.annotations.columns.at(0).cells == Names{"x", "y"});
  CHECK_SAYS(refusal([&] { matrix(series); }), "cut short");
}

TEST_CASE_METHOD(Evidence, "a platform's table maps probes to the genes that the sets use",
                 "[input]") {
  const Chip chip = read(
      "^Annotation\n!Annotation_date = x\n#ID = probe\n!platform_table_begin\nID\tGene ID\tGene "
      "symbol\n"
      "p1\t7\tX///G1\np2\t26\tG2\n!platform_table_end\n",
      [&](io::TextFile& file) { return read_chip(file, known).chip; });
  CHECK(chip.genes == Names{"Gene symbol", "G1", "G2"});
}

TEST_CASE_METHOD(Evidence, "in GCT 1.3, -666 is a missing annotation", "[input]") {
  const Matrix read = matrix(
      "#1.3\n2\t2\t1\t1\nid\tpr_gene_symbol\ta\tb\ndose\t-666\t-666\t5\np1\tG1\t1\t2\np2\t-"
      "666\t3\t4\n");
  CHECK(read.ids == Names{"G1", ""});
  CHECK(read.annotations.columns.at(0).cells == Names{"", "5"});
}

}  // namespace permsea::test

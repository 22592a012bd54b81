// Tables written in random dialects must read back as the values that were written.
#include <fmt/format.h>

#include <algorithm>
#include <random>

#include "io/text/decoder.hpp"
#include "reading.hpp"

namespace permsea::test {
namespace {

/// Text is built as Latin-1, whose bytes are also its code points.
std::string encoded(const std::string& latin1, int encoding) {
  if (encoding == 0) return latin1;
  const bool is_utf8 = encoding <= 2;
  std::string bytes = encoding == 2   ? "\xEF\xBB\xBF"
                      : encoding == 3 ? "\xFF\xFE"
                      : encoding == 4 ? "\xFE\xFF"
                                      : "";
  for (const unsigned char c : latin1) {
    if (encoding == 4) bytes += '\0';
    if (is_utf8 && c >= 0x80) bytes += static_cast<char>(0xC0 | c >> 6);
    bytes += static_cast<char>(is_utf8 && c >= 0x80 ? 0x80 | (c & 0x3F) : c);
    if (encoding == 3) bytes += '\0';
  }
  return bytes;
}

std::string utf8(const std::string& latin1) { return encoded(latin1, 1); }

class Dialect {
 public:
  Dialect(unsigned seed, const std::string& delimiters) : random_(seed) {
    delimiter_ = delimiters[below(delimiters.size())];
    quoting_ = below(3);
    line_end_ = Names{"\n", "\r\n", "\r"}[below(3)];
    padding_ = spaced() || below(3) > 0 ? 0 : 1 + below(3);
    decimal_comma_ = below(3) == 0;
    noisy_ = below(2) == 0;
  }

  std::size_t below(std::size_t bound) { return random_() % bound; }
  [[nodiscard]] bool spaced() const { return delimiter_ == ' '; }

  std::string name(char initial, std::size_t number) {
    const Names endings = {"", "", "", "-AS1", "\xE9", "'", " x", ",y", ";z", "\"q\""};
    return fmt::format("{}{}{}", initial, number,
                       endings[number % 4 == 1 ? below(endings.size()) : 0]);
  }

  /// A value with two decimals, so that its comma cannot mark thousands; or `gap`.
  double value() {
    return below(12) == 0 ? gap : (static_cast<double>(below(200001)) - 100000) / 100;
  }

  std::string spelling(double value) {
    if (value == gap) return Names{"NA", "NaN", "#N/A", ""}[below(spaced() ? 3 : 4)];
    const std::size_t style = below(4);
    std::string text = style == 0   ? fmt::format("{:.7E}", value)
                       : style == 1 ? fmt::format("{:+.2f}", value)
                                    : fmt::format("{:.2f}", value);
    if (decimal_comma_) std::ranges::replace(text, '.', ',');
    return text;
  }

  void title() {
    if (below(3) == 0) text_ += "# a comment, with; marks" + line_end_;
    if (!spaced() && below(3) == 0) row({"Results of the third experiment"}, 1);
  }

  /// The first `texts` cells are text, and the others numbers.
  void row(const Names& cells, std::size_t texts) {
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (i > 0) text_.append(spaced() ? 1 + below(3) : 1, delimiter_);
      const bool needs_quotes = cells[i].find_first_of({delimiter_, '"'}) != std::string::npos ||
                                (spaced() && cells[i].empty());
      if (!needs_quotes && (quoting_ == 0 || (quoting_ == 1 && i >= texts))) {
        text_ += cells[i];
        continue;
      }
      text_ += '"';
      for (const char c : cells[i]) text_.append(c == '"' ? 2 : 1, c);
      text_ += '"';
    }
    text_.append(padding_, delimiter_).append(line_end_);
    if (noisy_ && below(8) == 0) text_.append(below(3), delimiter_).append(line_end_);
  }

  std::string file() {
    if (below(4) == 0) text_.resize(text_.size() - line_end_.size());
    return encoded(text_, static_cast<int>(below(5)));
  }
  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  std::mt19937 random_;
  std::string text_;
  char delimiter_;
  std::size_t quoting_;
  std::string line_end_;
  std::size_t padding_;
  bool decimal_comma_;
  bool noisy_;
};

struct Written {
  Names ids;
  std::vector<double> values;
};

Written write_rows(Dialect& dialect, std::size_t rows, std::size_t width, bool described) {
  Written written;
  for (std::size_t row = 0; row < rows; ++row) {
    Names cells = {dialect.name('G', row)};
    written.ids.push_back(utf8(cells[0]));
    if (described) cells.emplace_back("kinase, putative; 2");
    for (std::size_t column = 0; column < width; ++column) {
      // A first row with an empty score could as well be a title.
      written.values.push_back(row == 0 ? 1.25 : dialect.value());
      cells.push_back(dialect.spelling(written.values.back()));
    }
    dialect.row(cells, described ? 2 : 1);
  }
  return written;
}

}  // namespace

TEST_CASE_METHOD(Reading, "a ranked list reads the same in any dialect", "[input][property]") {
  for (unsigned seed = 0; seed < 1000; ++seed) {
    Dialect dialect(seed, "\t,; ");
    dialect.title();
    if (dialect.below(2) == 0) dialect.row({dialect.below(2) == 0 ? "gene" : "", "score"}, 2);
    const Written written = write_rows(dialect, 8 + dialect.below(30), 1, false);
    INFO("seed " << seed << "\n" << dialect.text());
    const RankTable read = ranks(dialect.file());
    REQUIRE(read.ids == written.ids);
    REQUIRE_FALSE(read.lists.at(0).flaw);
    REQUIRE(with_gaps(read.lists[0].scores) == written.values);
  }
}

TEST_CASE_METHOD(Reading, "a matrix reads the same in any dialect", "[input][property]") {
  for (unsigned seed = 0; seed < 1000; ++seed) {
    Dialect dialect(seed, "\t,; ");
    const std::size_t rows = 8 + dialect.below(30);
    const std::size_t width = 2 + dialect.below(6);
    const std::size_t form = dialect.below(4);
    const bool is_gct = form == 3;
    if (is_gct) {
      dialect.row({"#1.2"}, 1);
      dialect.row({std::to_string(rows), std::to_string(width)}, 0);
    } else {
      dialect.title();
    }
    Names header = std::vector<Names>{{"gene"}, {""}, {}, {"NAME", "Description"}}[form];
    Names samples;
    for (std::size_t column = 0; column < width; ++column) {
      header.push_back(dialect.name('S', column));
      samples.push_back(utf8(header.back()));
    }
    dialect.row(header, header.size());
    const Written written = write_rows(dialect, rows, width, is_gct);
    INFO("seed " << seed << "\n" << dialect.text());
    const Matrix read = matrix(dialect.file(), 1 + seed % 2);
    REQUIRE(read.ids == written.ids);
    REQUIRE(read.samples == samples);
    REQUIRE(with_gaps(read.values) == written.values);
  }
}

TEST_CASE_METHOD(Reading, "gene sets read the same as GMT, GMX or pairs, in any dialect",
                 "[input][property]") {
  for (int gene = 0; gene < 30; ++gene) known.add(fmt::format("G{}", gene));
  for (unsigned seed = 0; seed < 1000; ++seed) {
    Dialect dialect(seed, "\t,;");
    std::vector<Names> sets(1 + dialect.below(6));
    std::size_t longest = 0;
    for (std::size_t set = 0; set < sets.size(); ++set) {
      sets[set] = {dialect.name('P', set), "na"};
      const std::size_t first = dialect.below(20);
      const std::size_t size = 3 + dialect.below(5);
      for (std::size_t gene = first; gene < first + size; ++gene)
        sets[set].push_back(fmt::format("G{}", gene));
      longest = std::max(longest, sets[set].size());
    }
    const std::size_t form = dialect.below(4);
    if (form == 3) dialect.row({"term", "gene"}, 2);
    for (const Names& set : sets) {
      if (form == 0) dialect.row(set, set.size());
      for (std::size_t i = 2; form >= 2 && i < set.size(); ++i) dialect.row({set[0], set[i]}, 2);
    }
    for (std::size_t row = 0; form == 1 && row < longest; ++row) {
      Names cells;
      for (const Names& set : sets) cells.push_back(row < set.size() ? set[row] : "");
      dialect.row(cells, cells.size());
    }
    INFO("seed " << seed << "\n" << dialect.text());
    const Collection found = collection(dialect.file());
    REQUIRE(found.sets.size() == sets.size());
    for (std::size_t set = 0; set < sets.size(); ++set) {
      Names members;
      for (const std::uint32_t id : found.sets[set].members)
        members.push_back(found.ids.names()[id]);
      REQUIRE(found.sets[set].name == utf8(sets[set][0]));
      REQUIRE(members == Names(sets[set].begin() + 2, sets[set].end()));
    }
  }
}

TEST_CASE_METHOD(Reading, "a table of many blocks keeps its values and its line numbers",
                 "[input]") {
  // 6 MB, with a cell that runs over two lines in every row.
  const std::string description = fmt::format("\"{0}\r\n{0}\"", std::string(150, 'x'));
  std::string text = "gene,note,a,b\r\n";
  std::vector<double> values;
  for (int row = 0; row < 20000; ++row) {
    text += fmt::format("G{},{},{}.5,-{}\r\n", row, description, row, row);
    values.insert(values.end(), {row + 0.5, -1.0 * row});
  }
  CHECK((matrix(text, 2).values == values));
  CHECK_SAYS(refusal([&] { matrix(text + "LAST,x,1,oops\r\n", 2); }),
             "file:40002: \"oops\" for LAST");
}

TEST_CASE("text decodes the same wherever its pieces are cut", "[input]") {
  using namespace std::string_literals;
  const std::string bytes =
      GENERATE("gene\r\n\xC3\xA9\xE2\x82\xAC\xF0\x9F\x98\x80\r"s,
               "\xFF\xFEg\0e\0n\0e\0\r\0\n\0\xE9\0\xAC\x20\x3D\xD8\x00\xDE\r\0"s);
  for (std::size_t cut = 4; cut < bytes.size(); ++cut) {
    io::Decoder decoder("", "file");
    std::string text;
    for (const std::string& piece : {bytes.substr(0, cut), bytes.substr(cut), ""s})
      decoder.append(piece, text);
    CHECK(text == "gene\né€😀\n");
  }
}

TEST_CASE_METHOD(Reading, "an encoding other than UTF-8 is announced, or can be named", "[input]") {
  using namespace std::string_literals;
  CHECK(ranks("\xC3\xA9\t1\nB\t2\n").ids == Names{"é", "B"});
  CHECK(said().empty());
  CHECK(ranks("\xE1\t1\nB\t2\n").ids == Names{"á", "B"});
  CHECK_SAYS(said(), "read as Windows-1252; --encoding");
  CHECK(ranks("B\t2\n\x80\t1\nC\xE9\t3").ids == Names{"B", "€", "Cé"});
  for (const char* mixed : {"\xC3\xA9\t1\n\xE1\t2\n", "\xE1\t1\n\xC3\xA9\t2\n", "\x81\t1\nB\t2\n"})
    CHECK_SAYS(refusal([&] { ranks(mixed); }), "name its encoding with `encoding`");
  const std::string unmarked = "A\0\t\0001\0\n\0B\0\t\0002\0"s;
  CHECK_SAYS(refusal([&] { ranks(unmarked); }), "`encoding=UTF-16LE`");
  input.encoding = "UTF-16LE";
  CHECK(ranks(unmarked).ids == Names{"A", "B"});
  input.encoding = "ISO-8859-7";
  CHECK(ranks("\xE1\t1\nB\t2\n").ids == Names{"α", "B"});
  input.encoding = "UTF-8";
  CHECK_SAYS(refusal([&] { ranks("\xE1\t1\nB\t2\n"); }), "bytes that are not UTF-8");
  input.encoding = "runes";
  CHECK_SAYS(refusal([&] { ranks("A\t1\nB\t2\n"); }), "does not know the encoding runes");
}

TEST_CASE_METHOD(Reading, "a matrix holds the bits that strtod gives", "[input][property]") {
  std::mt19937_64 random(1);
  std::string content = "gene\ta\tb\n";
  std::vector<double> values;
  for (int cell = 0; cell < 20000; ++cell) {
    std::string text = std::to_string(random()).substr(0, 1 + random() % 19);
    if (random() % 4 > 0) text.insert(1 + random() % text.size(), 1, '.');
    if (random() % 2 > 0) text.insert(0, 1, '-');
    if (random() % 8 == 0) text += fmt::format("e-{}", random() % 300);
    content += cell % 2 == 0 ? fmt::format("G{}\t{}", cell, text) : fmt::format("\t{}\n", text);
    values.push_back(std::strtod(text.c_str(), nullptr));
  }
  CHECK((matrix(content).values == values));
}

}  // namespace permsea::test

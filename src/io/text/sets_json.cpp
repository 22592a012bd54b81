#include <istream>
#include <nlohmann/json.hpp>
#include <streambuf>

#include "io/text/sets.hpp"

namespace permsea::io {
namespace {

using Json = nlohmann::json;

/// The lines of a file as a stream, so that a large collection is never held as text.
class LineBuffer : public std::streambuf {
 public:
  explicit LineBuffer(TextFile& file) : file_(file) {}
  [[nodiscard]] std::size_t line() const { return line_; }

 protected:
  int_type underflow() override {
    const auto lines = file_.peek();
    if (lines.empty()) return traits_type::eof();
    line_ = lines[0].number;
    text_.assign(lines[0].text).push_back('\n');
    file_.skip(1);
    setg(text_.data(), text_.data(), text_.data() + text_.size());
    return traits_type::to_int_type(text_[0]);
  }

 private:
  TextFile& file_;
  std::string text_;
  std::size_t line_ = 0;
};

/// Takes the parser's events. A set's name is a key at depth 1, and its fields are keys at depth 2.
class SetEvents : public Json::json_sax_t {
 public:
  SetEvents(const TextFile& file, const LineBuffer& lines, Collection& collection)
      : file_(file), lines_(lines), collection_(collection) {}

  bool key(std::string& name) override {
    if (depth_ == 1) {
      set_ = collection_.add_set(file_.name(), lines_.line(), name, "");
      field_.clear();
      has_genes_ = false;
    }
    if (depth_ == 2) field_ = name;
    return true;
  }

  bool start_object(std::size_t /*size*/) override { return descend(); }
  bool start_array(std::size_t /*size*/) override {
    if (depth_ == 0) throw malformed("the JSON is a list, not an object of sets");
    in_genes_ = depth_ == 1 || (depth_ == 2 && (field_ == "geneSymbols" || field_ == "genes"));
    has_genes_ |= in_genes_;
    return descend();
  }
  bool end_object() override { return ascend(); }
  bool end_array() override { return ascend(); }

  bool string(std::string& text) override { return value(text); }
  bool number_unsigned(number_unsigned_t number) override { return value(std::to_string(number)); }
  bool number_integer(number_integer_t number) override { return value(std::to_string(number)); }
  bool number_float(number_float_t /*number*/, const std::string& text) override {
    return value(text);
  }
  bool null() override { return value(""); }
  bool boolean(bool /*truth*/) override { return value(""); }
  bool binary(binary_t& /*bytes*/) override { return value(""); }

  bool parse_error(std::size_t /*position*/, const std::string& token,
                   const Json::exception& /*error*/) override {
    throw file_.error(lines_.line(), "the JSON is malformed or cut short near " + quote(token),
                      "Download the file again, or use the GMT file of the same sets.");
  }

 private:
  bool descend() {
    constexpr std::size_t deepest = 32;
    if (++depth_ > deepest) throw no_genes();
    return true;
  }

  bool ascend() {
    in_genes_ = false;
    if (--depth_ == 1 && !has_genes_) throw no_genes();
    return true;
  }

  bool value(const std::string& text) {
    if (depth_ == 1) throw no_genes();
    if (in_genes_) {
      collection_.add_member(set_, text);
    } else if (depth_ == 2 && (field_ == "msigdbURL" || field_ == "description")) {
      collection_.describe(set_, text);
    }
    return true;
  }

  [[nodiscard]] InputError no_genes() const {
    return malformed(quote(collection_.sets[set_].name) + " has no list of genes");
  }

  [[nodiscard]] InputError malformed(const std::string& cause) const {
    return file_.error(lines_.line(), cause,
                       R"(Write {"NAME": {"geneSymbols": ["A", "B"]}} or {"NAME": ["A", "B"]}.)");
  }

  const TextFile& file_;
  const LineBuffer& lines_;
  Collection& collection_;
  std::size_t depth_ = 0;
  std::size_t set_ = 0;
  std::string field_;
  bool in_genes_ = false;
  bool has_genes_ = false;
};

}  // namespace

void read_json_sets(TextFile& file, Collection& collection) {
  LineBuffer lines(file);
  std::istream stream(&lines);
  SetEvents events(file, lines, collection);
  Json::sax_parse(stream, &events);
}

}  // namespace permsea::io

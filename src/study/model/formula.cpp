#include "study/model/formula.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "core/names.hpp"
#include "core/text.hpp"
#include "permsea/error.hpp"

namespace permsea::study {
namespace {

using Terms = std::vector<Term>;

constexpr std::size_t most_terms = 2000;
constexpr std::size_t most_depth = 50;
constexpr std::string_view quotes = "`'\"";

Term product(const Term& a, const Term& b) {
  Term both;
  std::ranges::set_union(a, b, std::back_inserter(both));
  return both;
}

Term product(const Terms& terms) {
  Term all;
  for (const Term& term : terms) all = product(all, term);
  return all;
}

std::string label_of(const std::string& column) {
  const bool plain = std::ranges::all_of(column, is_name_character) && column[0] != '_' &&
                     !is_digits(column.substr(0, 1));
  return plain ? column : "`" + column + "`";
}

/// Recursive descent, with a function for each of R's levels of precedence.
class FormulaParser {
 public:
  explicit FormulaParser(std::string_view text) : text_(text), rest_(text) {}

  Formula parse() && {
    take("~");
    formula_.terms = sum();
    if (take("~")) refuse("has something before the ~", "Begin with it, as in '~ batch + group'.");
    if (!rest_.empty()) refuse_next();
    std::ranges::stable_sort(formula_.terms, {}, [](const Term& term) { return term.size(); });
    drop_unused_variables();
    return std::move(formula_);
  }

 private:
  [[noreturn]] void refuse(const std::string& fault, const std::string& remedy) const {
    throw InputError(fmt::format("`design` {} {}", quote_notation(text_), fault), remedy);
  }

  [[noreturn]] void refuse_next() const {
    if (rest_.starts_with('|')) {
      refuse("has a | outside brackets", "Write it as in '~ group + (1 | person)'.");
    }
    refuse(rest_.empty() ? "ends too soon" : "cannot be read from " + quote_notation(rest_),
           "Join columns with + : or *, as in '~ batch + genotype * treatment'. Put a name that "
           "has spaces or signs in backticks.");
  }

  bool take(std::string_view token) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  std::string word() {
    take("");
    std::string taken(rest_.begin(), std::ranges::find_if_not(rest_, is_name_character));
    if (taken.empty()) refuse_next();
    rest_.remove_prefix(taken.size());
    return taken;
  }

  bool at_quote() { return take("") && rest_.find_first_of(quotes) == 0; }

  std::string quoted() {
    const std::size_t close = rest_.find(rest_[0], 1);
    if (close == std::string_view::npos || close == 1) refuse_next();
    std::string name(rest_.substr(1, close - 1));
    rest_.remove_prefix(close + 1);
    return name;
  }

  std::string column_name() { return at_quote() ? quoted() : word(); }

  void add(Terms& terms, const Term& term) const {
    if (std::ranges::find(terms, term) == terms.end()) terms.push_back(term);
    if (terms.size() > most_terms) refuse("has too many terms", "Use fewer interactions.");
  }

  [[nodiscard]] Terms products(const Terms& left, const Terms& right) const {
    Terms terms;
    for (const Term& a : left) {
      for (const Term& b : right) add(terms, product(a, b));
    }
    return terms;
  }

  Terms sum() {
    Terms terms;
    bool minus = take("-");
    if (!minus) take("+");
    do {
      removing_ ^= minus;
      for (const Term& term : crossing()) {
        if (minus) std::erase(terms, term);
        if (!minus) add(terms, term);
      }
      removing_ ^= minus;
      minus = take("-");
    } while (minus || take("+"));
    return terms;
  }

  Terms crossing() {
    Terms terms = within();
    while (true) {
      Terms added;
      if (take("*")) {
        added = within();
        for (const Term& term : products(terms, added)) add(added, term);
      } else if (take("/")) {
        added = products({product(terms)}, within());
      } else {
        return terms;
      }
      for (const Term& term : added) add(terms, term);
    }
  }

  Terms within() {
    Terms terms = interaction();
    while (take("%in%")) terms = products(terms, {product(interaction())});
    return terms;
  }

  Terms interaction() {
    Terms terms = power();
    while (take(":")) terms = products(terms, power());
    return terms;
  }

  Terms power() {
    const Terms base = operand();
    Terms terms = base;
    if (take("^")) {
      std::size_t order = 0;
      if (!read_number(word(), order) || order < 2 || base.empty())
        refuse("has a power that is not a whole number from 2", "Write, say, (a + b + c)^2.");
      if (base.size() == 1) {
        refuse("raises a single term to a power, which in R's notation changes nothing",
               "For the square of a number, add a column that holds it.");
      }
      for (std::size_t i = 1; i < std::min(order, base.size()); ++i) terms = products(base, terms);
    }
    return terms;
  }

  Terms operand() {
    if (take("(")) {
      if (++depth_ > most_depth) refuse("has too many brackets", "Simplify it.");
      const bool intercept = formula_.intercept;
      const std::string_view start = rest_;
      Terms terms = sum();
      if (take("|")) {
        const bool is_plain = terms.empty() && start.find('1') < start.find('|') &&
                              formula_.subject.empty() && !removing_;
        formula_.subject = column_name();
        formula_.intercept = intercept;
        if (!is_plain || !take("") || !rest_.starts_with(')')) {
          refuse("has a random effect that permsea does not fit",
                 "Give just one, as (1 | person). Make any other an ordinary term.");
        }
      }
      if (!take(")")) refuse_next();
      --depth_;
      return terms;
    }
    if (at_quote()) {
      const std::string column = quoted();
      return variable({column, false, label_of(column)});
    }
    take("splines::");
    const std::string name = word();
    if (name == "0" || name == "1") {
      formula_.intercept = (name == "1") != removing_;
      return {};
    }
    if (!take("(")) return variable({name, false, name});
    const bool is_curve = name == "ns" || name == "poly";
    if (name != "factor" && name != "as.factor" && !is_curve) {
      refuse(fmt::format("calls {}(), but the only functions are factor(), ns() and poly()", name),
             "Add a column with those values to the samples, or give a `design_matrix`.");
    }
    const std::string column = column_name();
    std::size_t degree = 0;
    if (is_curve) {
      constexpr std::size_t most_degree = 20;
      const bool has_second = take(",");
      if (take(name == "ns" ? "df" : "degree") && !take("=")) refuse_next();
      if (!has_second || !read_number(word(), degree) || degree == 0 || degree > most_degree)
        refuse(fmt::format("calls {}() without a number from 1 to {}", name, most_degree),
               fmt::format("Write, say, {}({}, 3).", name, column));
    }
    if (!take(")")) refuse_next();
    if (is_curve)
      return variable(
          {column, false, fmt::format("{}({}, {})", name, label_of(column), degree), name, degree});
    return variable({column, true, fmt::format("{}({})", name, label_of(column))});
  }

  Terms variable(const Variable& met) {
    std::vector<Variable>& variables = formula_.variables;
    const std::size_t index =
        std::ranges::find(variables, met.label, &Variable::label) - variables.begin();
    if (index == variables.size()) variables.push_back(met);
    return {Term{index}};
  }

  void drop_unused_variables() {
    const Term used = product(formula_.terms);
    std::vector<Variable> kept;
    kept.reserve(used.size());
    for (const std::size_t index : used) kept.push_back(formula_.variables[index]);
    formula_.variables = std::move(kept);
    for (Term& term : formula_.terms) {
      for (std::size_t& index : term) index = std::ranges::find(used, index) - used.begin();
    }
  }

  std::string_view text_;
  std::string_view rest_;
  Formula formula_;
  bool removing_ = false;  ///< Under a minus sign, where 1 takes the intercept away.
  std::size_t depth_ = 0;
};

}  // namespace

Formula parse_formula(std::string_view text) { return FormulaParser(text).parse(); }

bool is_name_character(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '.' ||
         c == '_' || static_cast<unsigned char>(c) >= 0x80;
}

std::string quote_notation(std::string_view text) {
  std::string plain = printable(text);
  std::ranges::replace(plain, '`', '\'');
  return '"' + plain + '"';
}

}  // namespace permsea::study

// A design in R's notation to its terms, as R's terms() gives them.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace permsea::study {

struct Variable {
  std::string column;
  bool as_factor = false;  ///< It was written as factor(column).
  std::string label;       ///< As R spells it in the names of coefficients.
  std::string curve = {};  ///< "ns" or "poly", if it was written so,
  std::size_t degree = 0;  ///< with this many columns.
};

/// The variables that a term multiplies: ascending indices into Formula::variables.
using Term = std::vector<std::size_t>;

struct Formula {
  bool intercept = true;
  std::vector<Variable> variables;  ///< Those of the terms, in the order of their first mention.
  std::vector<Term> terms;          ///< Main effects, then pairs, and so on.
  std::string subject = {};         ///< The column of (1 | column), if there is one.
};

/// Takes + - : * / ^ %in%, brackets, 0 and 1, factor(), ns(), poly(), (1 | name), and names in
/// backticks or quotes. Throws InputError for anything else.
[[nodiscard]] Formula parse_formula(std::string_view text);

/// Whether `c` can be part of a name that needs no quotes.
[[nodiscard]] bool is_name_character(char c);

/// `text` in quotes for a message, in which backticks would mark an option.
[[nodiscard]] std::string quote_notation(std::string_view text);

}  // namespace permsea::study

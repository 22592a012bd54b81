// The library's results to R's values. Every call into R that can fail goes through cpp11::safe,
// which turns R's jump into an exception.
#pragma once

#include <cmath>
#include <cpp11.hpp>
#include <string>
#include <type_traits>
#include <vector>

#include "permsea/value.hpp"

namespace permsea::r {

inline cpp11::sexp to_r(const Value& value);

inline cpp11::sexp vector_for(SEXPTYPE type, const auto& items) {
  return cpp11::safe[Rf_allocVector](type, R_xlen_t(items.size()));
}

/// Indices become integers, and other numbers doubles, with NA for NaN.
template <class Number>
requires std::is_arithmetic_v<Number> cpp11::sexp converted(const std::vector<Number>& numbers) {
  constexpr bool is_index = std::is_same_v<Number, std::uint32_t>;
  cpp11::sexp vector = vector_for(is_index ? INTSXP : REALSXP, numbers);
  if constexpr (is_index) {
    std::ranges::copy(numbers, INTEGER(vector));
  } else {
    std::ranges::transform(numbers, REAL(vector),
                           [](double number) { return std::isnan(number) ? NA_REAL : number; });
  }
  return vector;
}

inline cpp11::sexp converted(const std::vector<std::string>& texts) {
  cpp11::sexp vector = vector_for(STRSXP, texts);
  cpp11::unwind_protect([&] {
    for (R_xlen_t i = 0; i < std::ssize(texts); ++i)
      SET_STRING_ELT(vector, i, Rf_mkCharCE(texts[i].c_str(), CE_UTF8));
  });
  return vector;
}

inline cpp11::sexp converted(bool flag) { return cpp11::as_sexp(flag); }
inline cpp11::sexp converted(double number) { return cpp11::as_sexp(number); }
inline cpp11::sexp converted(std::uint64_t count) { return converted(double(count)); }
inline cpp11::sexp converted(const std::string& text) { return converted(std::vector{text}); }

inline cpp11::sexp converted(const Value::Labels& labels) {
  const cpp11::sexp levels = converted(labels.levels);
  cpp11::sexp vector = vector_for(STRSXP, labels.codes);
  R_xlen_t i = 0;
  for (const std::int32_t code : labels.codes)
    SET_STRING_ELT(vector, i++, code < 0 ? NA_STRING : STRING_ELT(levels, code));
  return vector;
}

inline cpp11::sexp converted(const Value::List& values) {
  cpp11::sexp list = vector_for(VECSXP, values);
  for (R_xlen_t i = 0; i < std::ssize(values); ++i) SET_VECTOR_ELT(list, i, to_r(values[i]));
  return list;
}

inline cpp11::sexp converted(const Value::Record& record) {
  cpp11::sexp list = vector_for(VECSXP, record);
  std::vector<std::string> names;
  for (const auto& [name, value] : record) {
    SET_VECTOR_ELT(list, std::ssize(names), to_r(value));
    names.push_back(name);
  }
  cpp11::safe[Rf_setAttrib](list, R_NamesSymbol, converted(names));
  return list;
}

inline cpp11::sexp to_r(const Value& value) {
  return std::visit([](const auto& content) { return converted(content); }, value.content);
}

}  // namespace permsea::r

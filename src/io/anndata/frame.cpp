#include "io/anndata/frame.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstdint>
#include <utility>

#include "core/limits.hpp"
#include "core/text.hpp"

namespace permsea::io {
namespace {

using Kind = ArrayLayout::Kind;

bool is_column(const ArrayFile& file, const std::string& path) {
  if (!file.has(path) || file.has_group(path)) return false;
  const ArrayLayout& layout = file.layout(path);
  return layout.shape.size() == 1 && layout.kind != Kind::other;
}

void require_column(const ArrayFile& file, const std::string& path) {
  if (!is_column(file, path)) throw file.error(path, "is not a column of names or numbers");
  limits::rows.check(file.rows(path), file.name() + ": " + path);
}

// With the fewest digits that tell a T apart, so that a float32 0.1 is not 0.10000000149011612.
template <class T>
Names written_out(const ArrayFile& file, const std::string& path, RowRange rows) {
  Names texts;
  for (const T number : file.numbers<T>(path, rows)) {
    texts.push_back(std::isnan(number) ? "" : fmt::format("{}", number));
  }
  return texts;
}

Names texts_of(const ArrayFile& file, const std::string& path, RowRange rows) {
  Names texts;
  switch (file.layout(path).kind) {
    case Kind::integer:
      return written_out<std::int64_t>(file, path, rows);
    case Kind::real32:
      return written_out<float>(file, path, rows);
    case Kind::real64:
      return written_out<double>(file, path, rows);
    case Kind::truth:
      for (const double flag : file.numbers<double>(path, rows)) {
        texts.emplace_back(flag != 0 ? "True" : "False");
      }
      return texts;
    default:
      for (const auto& text : file.text(path, rows)) texts.push_back(printable(text));
      return texts;
  }
}

Names decoded(const ArrayFile& file, const std::string& codes, const Names& categories,
              RowRange rows) {
  Names texts;
  for (const double code : file.numbers<double>(codes, rows)) {
    if (!(code < categories.size())) throw file.error(codes, "has a code with no category");
    texts.push_back(code < 0 ? "" : categories[static_cast<std::size_t>(code)]);
  }
  return texts;
}

FrameColumn categorical_column(const ArrayFile& file, const std::string& name,
                               const std::string& codes, const std::string& categories) {
  require_column(file, codes);
  require_column(file, categories);
  const Names names = texts_of(file, categories, {0, file.rows(categories)});
  const auto cells = std::bind_front(decoded, std::cref(file), codes, names);
  return {{name, SheetColumn::Holds::classes, cells, names}, file.rows(codes)};
}

/// `mask` is the path of the flags of missing values, if there are any.
FrameColumn plain_column(const ArrayFile& file, const std::string& name, const std::string& values,
                         const std::string& mask = {}) {
  if (!mask.empty()) require_column(file, mask);
  require_column(file, values);
  const auto cells = [&file, values, mask](RowRange rows) {
    Names texts = texts_of(file, values, rows);
    if (mask.empty()) return texts;
    const auto missing = file.numbers<double>(mask, rows);
    for (std::size_t i = 0; i < texts.size(); ++i) {
      if (missing[i] != 0) texts[i].clear();
    }
    return texts;
  };
  const bool is_text = file.layout(values).kind == Kind::text;
  return {{name, is_text ? SheetColumn::Holds::classes : SheetColumn::Holds::unknown, cells},
          file.rows(values)};
}

}  // namespace

std::optional<FrameColumn> find_column(const ArrayFile& file, const std::string& frame,
                                       const std::string& name) {
  const std::string path = frame + '/' + name;
  if (!file.has(path)) return std::nullopt;
  if (file.has(path + "/codes")) {
    std::string categories = path + "/categories";
    if (file.has(categories + "/values")) categories += "/values";
    return categorical_column(file, name, path + "/codes", categories);
  }
  const std::string categories_of_0_7 = frame + "/__categories/" + name;
  if (file.has(categories_of_0_7)) return categorical_column(file, name, path, categories_of_0_7);
  if (file.has(path + "/mask")) return plain_column(file, name, path + "/values", path + "/mask");
  if (is_column(file, path)) return plain_column(file, name, path);
  return std::nullopt;
}

FrameColumn index_of(const ArrayFile& file, const std::string& frame) {
  const Names names = file.text_attribute("_index", frame);
  auto index = find_column(file, frame, names.size() == 1 ? names.front() : "");
  if (!index || index->size == 0) throw file.error(frame, "has no index of names");
  return std::move(*index);
}

std::vector<CellColumn> columns_of(const ArrayFile& file, const std::string& frame) {
  const FrameColumn index = index_of(file, frame);
  std::vector<CellColumn> columns;
  for (const std::string& name : file.children(frame)) {
    auto column = name == index.name ? std::nullopt : find_column(file, frame, name);
    if (!column) continue;
    if (column->size != index.size) {
      throw file.error(fmt::format("{}/{}", frame, name), "is not as long as the index");
    }
    columns.push_back(std::move(*column));
  }
  return columns;
}

}  // namespace permsea::io

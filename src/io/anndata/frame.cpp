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
using Names = std::vector<std::string>;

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

std::string index_name(const ArrayFile& file, const std::string& frame) {
  const Names names = file.text_attribute("_index", frame);
  return names.size() == 1 ? names.front() : "";
}

}  // namespace

std::optional<FrameColumn> FrameColumn::find(const ArrayFile& file, const std::string& frame,
                                             const std::string& name) {
  const std::string path = frame + '/' + name;
  const std::string categories_of_0_7 = frame + "/__categories/" + name;
  if (!file.has(path)) return std::nullopt;
  FrameColumn column;
  column.file_ = &file;
  column.name_ = name;
  column.values_ = path;
  std::string categories;
  if (file.has(path + "/codes")) {
    column.values_ = path + "/codes";
    categories = path + "/categories";
    if (file.has(categories + "/values")) categories += "/values";
  } else if (file.has(categories_of_0_7)) {
    categories = categories_of_0_7;
  } else if (file.has(path + "/mask")) {
    column.values_ = path + "/values";
    column.mask_ = path + "/mask";
    require_column(file, column.mask_);
  } else if (!is_column(file, path)) {
    return std::nullopt;
  }
  require_column(file, column.values_);
  if (!categories.empty()) {
    require_column(file, categories);
    column.categories_ = texts_of(file, categories, {0, file.rows(categories)});
  }
  return column;
}

std::vector<std::string> FrameColumn::cells(RowRange rows) const {
  Names cells;
  if (categories_) {
    const Names& names = *categories_;
    for (const double code : file_->numbers<double>(values_, rows)) {
      if (!(code < names.size())) throw file_->error(values_, "has a code with no category");
      cells.push_back(code < 0 ? "" : names[static_cast<std::size_t>(code)]);
    }
    return cells;
  }
  cells = texts_of(*file_, values_, rows);
  if (mask_.empty()) return cells;
  const auto mask = file_->numbers<double>(mask_, rows);
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (mask[i] != 0) cells[i].clear();
  }
  return cells;
}

bool FrameColumn::holds_text() const {
  return categories_ || file_->layout(values_).kind == Kind::text;
}

CellColumn FrameColumn::as_column() const {
  return {name_, holds_text() ? SheetColumn::Holds::classes : SheetColumn::Holds::unknown,
          std::bind_front(&FrameColumn::cells, *this), categories_.value_or(Names())};
}

FrameColumn index_of(const ArrayFile& file, const std::string& frame) {
  auto index = FrameColumn::find(file, frame, index_name(file, frame));
  if (!index || index->size() == 0) throw file.error(frame, "has no index of names");
  return std::move(*index);
}

std::vector<FrameColumn> columns_of(const ArrayFile& file, const std::string& frame) {
  const FrameColumn index = index_of(file, frame);
  std::vector<FrameColumn> columns;
  for (const std::string& name : file.children(frame)) {
    auto column = name == index.name() ? std::nullopt : FrameColumn::find(file, frame, name);
    if (!column) continue;
    if (column->size() != index.size()) {
      throw file.error(fmt::format("{}/{}", frame, name), "is not as long as the index");
    }
    columns.push_back(std::move(*column));
  }
  return columns;
}

}  // namespace permsea::io

#include "io/cells/embedding.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/number.hpp"
#include "core/text.hpp"

namespace permsea::io {
namespace {

/// scanpy's X_umap is Seurat's umap, and Bioconductor's UMAP.
std::string plain(std::string_view name) {
  return lower_case(name.substr(name.starts_with("X_") ? 2 : 0));
}

Embedding of_columns(const Views& names, const std::array<CellTexts, 2>& axes,
                     const Origin& origin) {
  const std::string name = fmt::format("{},{}", names[0], names[1]);
  const auto places = [=](RowRange rows) {
    std::vector<float> all(2 * rows.count);
    for (std::size_t axis = 0; axis < 2; ++axis) {
      const Names cells = axes[axis](rows);
      for (std::size_t i = 0; i < rows.count; ++i) {
        const Number number = parse_number(cells[i]);
        if (number.kind == Number::Kind::text)
          throw origin.error(
              fmt::format("`embedding={}` has {}, which is not a number", name, quote(cells[i])),
              "Name two columns of coordinates.");
        all[2 * i + axis] = float(number.value);
      }
    }
    return all;
  };
  return {name, places};
}

}  // namespace

std::vector<Embedding> embeddings_in(const ArrayFile& file, std::size_t cells) {
  std::vector<Embedding> found;
  for (const std::string& name : file.has_group("/obsm") ? file.children("/obsm") : Names()) {
    const std::string path = "/obsm/" + name;
    const ArrayLayout layout = file.has_group(path) ? ArrayLayout() : file.layout(path);
    if (layout.shape.size() != 2 || layout.shape[0] != cells || layout.shape[1] < 2 ||
        layout.kind == ArrayLayout::Kind::text || layout.kind == ArrayLayout::Kind::other)
      continue;
    found.push_back({name, [&file, path](RowRange rows) {
                       return file.numbers<float>(path, rows, RowRange{0, 2});
                     }});
  }
  return found;
}

std::optional<Embedding> choose_embedding(
    const std::vector<Embedding>& offered,
    const std::function<CellTexts(const std::string&)>& column, const Origin& origin) {
  const std::string& wanted = origin.options().embedding;
  const auto exact = std::ranges::find(offered, wanted, &Embedding::name);
  if (exact != offered.end()) return *exact;
  for (const std::string& name :
       wanted.empty() ? Names{"umap", "spatial", "tsne"} : Names{plain(wanted)}) {
    const auto found =
        std::ranges::find(offered, name, [](const Embedding& one) { return plain(one.name); });
    if (found != offered.end()) return *found;
  }
  if (wanted.empty()) return std::nullopt;
  if (const Views names = parts_of(wanted, ","); names.size() == 2)
    return of_columns(names, {column(std::string(names[0])), column(std::string(names[1]))},
                      origin);
  Names names(offered.size());
  std::ranges::transform(offered, names.begin(), &Embedding::name);
  throw origin.error(fmt::format("it has no embedding {}", quote(wanted)),
                     (names.empty() ? "" : fmt::format("Choose from: {}. ", examples(names))) +
                         "`embedding=x,y` names two columns of coordinates.");
}

}  // namespace permsea::io

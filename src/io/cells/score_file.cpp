#include "io/cells/score_file.hpp"

#include <algorithm>

#include "core/shown_names.hpp"

namespace permsea::io {
namespace {

constexpr const char* score_again =
    "Pass `overwrite` to score the cells again, or choose another `out`.";

InputError changed(const std::string& file) {
  return {file + " is damaged, or was changed after permsea wrote it", score_again};
}

/// Its seal, once all but its matrices have been found to fit that.
std::optional<ScoreSeal> checked_seal(const std::filesystem::path& file) {
  const std::optional<ScoreSeal> seal = seal_of(file);
  if (seal && checksum_of_rest(file, *seal, file_size(file) - sizeof *seal) != seal->rest)
    throw changed(file);
  return seal;
}

Settings settings_in(const std::vector<std::string>& lines) {
  Settings settings;
  for (const std::string& line : lines) {
    const std::size_t equals = line.find('=');
    settings.emplace_back(line.substr(0, equals), line.substr(equals + 1));
  }
  return settings;
}

}  // namespace

bool has_own_scores(const std::filesystem::path& folder) {
  std::error_code unknown;
  if (!is_regular_file(symlink_status(folder / scores_name, unknown))) return false;
  if (seal_of(folder / scores_name)) return true;
  try {
    return H5Reader(folder / scores_name, score_again).text_attribute("generator") ==
           std::vector<std::string>{"permsea"};
  } catch (const InputError&) {
    return false;
  }
}

ScoreFile::ScoreFile(const std::filesystem::path& folder, bool just_written)
    : seal_(checked_seal(folder / scores_name)),
      is_checked_(just_written),
      file_(folder / scores_name, score_again),
      cells_(file_.rows("/obs/_index")),
      layers_(file_.has(score_layers[1]) ? score_layers.size() : 1),
      sets_(file_.text("/var/_index")) {
  if (!seal_ && !file_.text_attribute("sealed").empty()) throw changed(file_.name());
  const auto lines = [&](const std::string& name) { return file_.text("/uns/permsea/" + name); };
  record_ = {settings_in(lines("identity")),
             settings_in(lines("settings")),
             lines("notices"),
             lines("ranks"),
             lines("left_out"),
             lines("files")};
  for (std::size_t layer = 0; layer < layers_; ++layer) {
    file_.require(file_.layout(score_layers[layer]).shape == std::vector{cells_, sets_.size()} &&
                      cells_ > 0 && !sets_.empty(),
                  score_layers[layer]);
  }
}

std::vector<std::string> ScoreFile::titles() const {
  return titles_of(sets_, file_.text("/var/description", RowRange{0, sets_.size()}));
}

std::vector<std::int32_t> ScoreFile::sizes(const std::string& column) const {
  return file_.numbers<std::int32_t>("/var/" + column, RowRange{0, sets_.size()});
}

std::vector<std::string> ScoreFile::names(RowRange cells) const {
  return file_.text("/obs/_index", cells);
}

CellGroups ScoreFile::groups() const {
  const auto columns = file_.text_attribute("column-order", "/obs");
  if (columns.empty()) return {};
  const std::string path = "/obs/" + columns.front();
  CellGroups groups = {columns.front(), file_.text(path + "/categories"),
                       file_.numbers<std::int32_t>(path + "/codes", RowRange{0, cells_})};
  file_.require(std::ranges::max(groups.of_cell) < std::ssize(groups.names), path);
  return groups;
}

void ScoreFile::read(std::size_t layer, RowRange cells, std::vector<float>& values) const {
  if (seal_ && !is_checked_ && checksum_of_cells(file_.name(), *seal_, cells_) != seal_->matrices)
    throw changed(file_.name());
  is_checked_ = true;
  file_.read_into(score_layers.at(layer), cells, values);
}

void ScoreFile::scan(const std::function<void(std::span<const float>)>& take) const {
  const std::size_t at_once = (1 << 18) / sets_.size() + 1;
  std::vector<float> results;
  std::vector<float> values;
  for (std::size_t first = 0; first < cells_; first += at_once) {
    results.clear();
    for (std::size_t layer = 0; layer < layers_; ++layer) {
      read(layer, {first, std::min(at_once, cells_ - first)}, values);
      results.insert(results.end(), values.begin(), values.end());
    }
    take(results);
  }
}

std::optional<Embedding> ScoreFile::embedding() const {
  const std::vector<Embedding> all = embeddings_in(file_, cells_);
  return all.empty() ? std::nullopt : std::optional(all.front());
}

}  // namespace permsea::io

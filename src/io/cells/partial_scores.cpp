#include "io/cells/partial_scores.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/collect.hpp"
#include "core/require.hpp"
#include "core/text.hpp"
#include "io/hdf5/anndata_writer.hpp"
#include "io/record/settings.hpp"
#include "io/run/checkpoints.hpp"

namespace permsea::io {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t checkpoint_version = 1;

// A stripe goes to the disk once it is full, and leaves the page cache a little later. Gigabytes of
// results would otherwise push out the input, and new pages cost more than the scoring.
constexpr std::uint64_t stripe_bytes = 4 << 20;
constexpr std::uint64_t cached_stripes = 8;

void remove_file(const fs::path& file) {
  std::error_code error;
  fs::remove(file, error);
  if (error) fail_to_write(file, error.value());
}

Names lines_of(const Settings& settings) {
  Names lines;
  for (const auto& [name, value] : settings) lines.push_back(fmt::format("{}={}", name, value));
  return lines;
}

void write_cells(AnnDataWriter& file, std::size_t cells, const CellInput& input) {
  const CellGroups& groups = input.columns.front();
  std::string column = replaced(groups.column, "/", "_");
  if (column == "_index" || column == ".") column = "group";
  file.frame("/obs", column.empty() ? Names() : Names{column});
  file.texts("/obs/_index", cells, input.names);
  if (!column.empty()) file.categorical("/obs/" + column, groups.names, groups.of_cell);
  if (!input.embedding) return;
  file.floats("/obsm/" + replaced(input.embedding->name, "/", "_"), cells, 2,
              input.embedding->places);
}

void write_sets(AnnDataWriter& file, const study::CellStudy& study) {
  using Set = study::SignedSet;
  const auto size = [](const Set& set) { return std::int32_t(set.size()); };
  const auto size_down = [](const Set& set) { return std::int32_t(set.down.size()); };
  file.frame("/var", {"size", "size_down", "description"});
  file.texts("/var/_index", collect(study.sets, &Set::name));
  file.integers("/var/size", collect(study.sets, size));
  file.integers("/var/size_down", collect(study.sets, size_down));
  file.texts("/var/description", collect(study.sets, &Set::description));
}

}  // namespace

std::optional<ScoreCheckpoint> read_score_checkpoint(const fs::path& folder) {
  if (!fs::exists(folder / score_checkpoint_name) || !fs::exists(folder / partial_scores_name))
    return std::nullopt;
  const H5Reader file(folder / score_checkpoint_name, checkpoint_version,
                      fmt::format("Remove it, {}", fresh_start));
  const auto progress = file.numbers<std::uint64_t>("/progress", RowRange{0, 2});
  return ScoreCheckpoint{read_settings(file), progress[0], progress[1]};
}

PartialScores::PartialScores(const fs::path& folder, ScoreShape shape,
                             const std::optional<ScoreCheckpoint>& resumed)
    : folder_(folder), shape_(shape) {
  // The head of the file is always written anew, in case a run died while it was adding the names.
  AtomicFile blank(folder / partial_scores_name);
  AnnDataWriter writer(blank.temporary(), AnnDataWriter::Start::create);
  offsets_ = writer.reserve_matrices({score_layers.begin(), score_layers.begin() + shape.layers},
                                     shape.cells, shape.sets);
  writer.close();
  if (resumed && resumed->done <= shape.cells) {
    std::vector<std::byte> head(offsets_.front());
    OpenFile(blank.temporary()).read(0, std::span(head));
    file_.emplace(blank.target());
    file_->write(0, std::span(head));
    file_->resize(offsets_.back() + shape.cells * shape.sets * sizeof(float));
    if (checksum_of_cells(blank.target(), seal(), resumed->done) == resumed->checksum) {
      checksum_ = resumed->checksum;
      done_ = resumed->done;
      return;
    }
  }
  remove_file(folder / score_checkpoint_name);
  blank.commit();
  file_.emplace(blank.target());
}

PartialScores::~PartialScores() {
  std::error_code unknown;
  if (!fs::exists(folder_ / score_checkpoint_name, unknown) && !unknown)
    fs::remove(folder_ / partial_scores_name, unknown);
}

void PartialScores::add(std::span<const float> results) {
  const std::size_t values = results.size() / shape_.layers;
  for (std::size_t layer = 0; layer < shape_.layers; ++layer) {
    const std::uint64_t offset = offsets_[layer] + done_ * shape_.sets * sizeof(float);
    file_->write(offset, results.subspan(layer * values, values));
    checksum_ += checksum_of_cells(shape_, layer, done_, results.subspan(layer * values, values));
    for (std::uint64_t stripe = offset / stripe_bytes;
         stripe < (offset + values * sizeof(float)) / stripe_bytes; ++stripe) {
      file_->start_sync(stripe * stripe_bytes, stripe_bytes);
      if (stripe >= offsets_[layer] / stripe_bytes + cached_stripes)
        file_->uncache((stripe - cached_stripes) * stripe_bytes, stripe_bytes);
    }
  }
  done_ += values / shape_.sets;
}

ScoreSeal PartialScores::seal() const {
  ScoreSeal seal = {shape_, {}, checksum_};
  std::ranges::copy(offsets_, seal.offsets.begin());
  return seal;
}

void PartialScores::save(const Settings& identity) {
  file_->sync();
  AtomicFile target(folder_ / score_checkpoint_name);
  H5Writer writer(target, false, 1);
  writer.attribute("format_version", checkpoint_version);
  write_settings(writer, identity);
  writer.append("/progress", std::vector{done_, checksum_});
  writer.close();
  target.commit();
}

void PartialScores::complete(const study::CellStudy& study, const CellInput& input,
                             const ScoreRecord& record) {
  PERMSEA_REQUIRE(done_ == shape_.cells);
  AnnDataWriter file(folder_ / partial_scores_name, AnnDataWriter::Start::add);
  file.root_attribute("encoding-type", "anndata");
  file.root_attribute("encoding-version", "0.1.0");
  file.root_attribute("generator", "permsea");
  file.root_attribute("sealed", "true");
  for (const char* path : {"/layers", "/obsm", "/obsp", "/varm", "/varp", "/uns", "/uns/permsea"})
    file.dictionary(path);
  for (const char* path : std::span(score_layers).first(shape_.layers)) file.describe_matrix(path);
  write_cells(file, shape_.cells, input);
  write_sets(file, study);
  file.texts("/uns/permsea/identity", lines_of(record.identity));
  file.texts("/uns/permsea/settings", lines_of(record.settings));
  file.texts("/uns/permsea/notices", record.notices);
  file.texts("/uns/permsea/ranks", record.ranks);
  file.texts("/uns/permsea/left_out", record.left_out);
  file.texts("/uns/permsea/files", record.files);
  file.close();

  const std::uint64_t bytes = fs::file_size(folder_ / partial_scores_name);
  ScoreSeal end = seal();
  const auto rest = checksum_of_rest(folder_ / partial_scores_name, end, bytes);
  if (!rest) fail_to_write(folder_ / partial_scores_name, EIO);
  end.rest = *rest;
  file_->write(bytes, std::span(&end, 1));
  file_->sync();
}

void PartialScores::commit() {
  std::error_code error;
  fs::rename(folder_ / partial_scores_name, folder_ / scores_name, error);
  if (error) fail_to_write(folder_ / scores_name, error.value());
  remove_file(folder_ / score_checkpoint_name);
}

}  // namespace permsea::io

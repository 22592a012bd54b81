#include "io/record/shared_parts.hpp"

#include <algorithm>

#include "core/collect.hpp"
#include "core/shown_names.hpp"
#include "io/record/settings.hpp"

namespace permsea::io {

void write_names(H5Writer& file, const Study& study) {
  file.write_text("/genes", study.genes);
  if (!study.symbols.empty()) file.write_text("/symbols", study.symbols);
  file.write_text("/sets/name", study.sets.names);
  file.write_text("/sets/description", study.sets.descriptions);
  file.write_text("/sets/collection", study.sets.collections);
  file.append("/sets/listed_size", study.sets.listed_sizes);
  file.append("/sets/offsets", study.sets.offsets);
  file.append("/sets/members", study.sets.members);
  if (!study.sets.down.empty()) file.append("/sets/down", study.sets.down);
  file.write_text("/contrasts/name", collect(study.contrasts, &Contrast::name));
  file.write_text("/contrasts/skipped/name", collect(study.skipped, &SkippedContrast::name));
  file.write_text("/contrasts/skipped/reason",
                  collect(study.skipped, [](const SkippedContrast& skipped) {
                    return with_flags(skipped.reason);
                  }));
}

void read_names(const H5Reader& h5, Study& study) {
  study.genes = h5.text("/genes");
  if (h5.has("/symbols")) study.symbols = h5.text("/symbols", RowRange{0, study.genes.size()});
  GeneSets& sets = study.sets;
  sets.names = h5.text("/sets/name");
  sets.descriptions = h5.text("/sets/description", RowRange{0, sets.names.size()});
  sets.titles = titles_of(sets.names, sets.descriptions);
  sets.offsets = read_offsets(h5, "/sets/offsets", sets.names.size(), "/sets/members");
  sets.members = read_indices(h5, "/sets/members", study.genes.size());
}

void write_origin(H5Writer& file, const Study& study, const RunRecord& run) {
  file.attribute("program_version", std::string(PERMSEA_VERSION));
  file.attribute("command_line", run.command_line);
  file.attribute("input_roles", collect(study.inputs, &InputFile::role));
  file.attribute("input_names", collect(study.inputs, &InputFile::name));
  file.attribute("input_checksums", collect(study.inputs, &InputFile::checksum));
  write_settings(file, run.settings);
  file.write_text("/run/notices", collect(run.notices, [](const Notice& notice) {
                    return with_flags(notice.line());
                  }));
  file.write_text("/run/notice_codes", collect(run.notices, &Notice::code));
}

std::vector<std::uint64_t> read_offsets(const H5Reader& h5, const std::string& path,
                                        std::size_t count, const std::string& into) {
  auto offsets = h5.numbers<std::uint64_t>(path, RowRange{0, count + 1});
  h5.require(std::ranges::is_sorted(offsets) && offsets.back() == h5.rows(into), path);
  return offsets;
}

std::vector<std::uint32_t> read_indices(const H5Reader& h5, const std::string& path,
                                        std::size_t limit, std::optional<RowRange> range) {
  auto indices = h5.numbers<std::uint32_t>(path, range);
  h5.require(std::ranges::all_of(indices, [&](auto index) { return index < limit; }), path);
  return indices;
}

}  // namespace permsea::io

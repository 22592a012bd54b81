#include "io/record/shared_parts.hpp"

#include "io/record/collect.hpp"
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

}  // namespace permsea::io

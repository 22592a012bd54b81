#include "io/overlap/writer.hpp"

#include <algorithm>
#include <type_traits>

#include "core/parallel.hpp"
#include "io/overlap/columns.hpp"
#include "io/record/collect.hpp"
#include "io/record/layout.hpp"
#include "io/record/settings.hpp"
#include "io/text/tsv.hpp"

namespace permsea::io {
namespace {

void append_numbers(H5Writer& file, const ListStudy& study, std::size_t list,
                    const ListResult& result) {
  for_each_overlap_column([&](const char* name, const char* /*meaning*/, auto get) {
    if constexpr (std::is_arithmetic_v<std::invoke_result_t<decltype(get), SpelledOverlap>>) {
      file.append(std::string("/results/") + name, collect(result.rows, [&](const OverlapRow& row) {
                    return get({study, list, result, row});
                  }));
    }
  });
  file.append("/results/set_index", collect(result.rows, &OverlapRow::set));
  file.append("/results/theme_index", collect(result.rows, &OverlapRow::theme));
}

}  // namespace

// Compressing the record would add 40 % to the time of a large run, to save a third of its disk.
OverlapWriter::OverlapWriter(const std::filesystem::path& folder, const ListStudy& study,
                             unsigned threads)
    : study_(study),
      threads_(threads),
      speller_(study),
      table_(folder / table_name),
      h5_(folder / results_name),
      record_(h5_, false, threads) {
  Tsv header(Tsv::Formulas::keep);
  for_each_overlap_column([&](const char* name, const char*, auto) { header.cell(name); });
  header.end_row();
  table_.append(header.text());
}

void OverlapWriter::add(std::span<const ListResult> results) {
  const std::size_t first = significant_.size();
  std::vector<std::string> texts(results.size());
  parallel_for(results.size(), threads_,
               [&](std::size_t i, unsigned) { texts[i] = speller_.rows(first + i, results[i]); });
  for (std::size_t i = 0; i < results.size(); ++i) {
    table_.append(texts[i]);
    append_numbers(record_, study_, first + i, results[i]);
    row_offsets_.push_back(row_offsets_.back() + results[i].rows.size());
    significant_.push_back(std::ranges::count_if(
        results[i].rows, [](const OverlapRow& row) { return row.theme >= 0; }));
  }
  record_.flush();
  table_.start_sync();
  h5_.start_sync();
}

void OverlapWriter::add_study() {
  record_.write_text("/genes", study_.genes);
  record_.write_text("/sets/name", study_.sets.names);
  record_.write_text("/sets/description", study_.sets.descriptions);
  record_.write_text("/sets/collection", study_.sets.collections);
  record_.append("/sets/listed_size", study_.sets.listed_sizes);
  record_.append("/sets/offsets", study_.sets.offsets);
  record_.append("/sets/members", study_.sets.members);

  record_.write_text("/contrasts/name", collect(study_.contrasts, &Contrast::name));
  record_.append("/contrasts/row_offsets", row_offsets_);
  record_.append("/contrasts/significant", significant_);
  record_.write_text("/contrasts/skipped/name", collect(study_.skipped, &SkippedContrast::name));
  record_.write_text("/contrasts/skipped/reason", collect(study_.skipped, [](const auto& skipped) {
                       return with_flags(skipped.reason);
                     }));
  std::vector<std::uint64_t> offsets = {0};
  std::vector<std::uint64_t> outside_offsets = {0};
  std::vector<std::string> outside;
  for (std::size_t list = 0; list < study_.contrasts.size(); ++list) {
    record_.append("/lists/gene", study_.contrasts[list].genes);
    offsets.push_back(offsets.back() + study_.contrasts[list].genes.size());
    outside.insert(outside.end(), study_.outside[list].begin(), study_.outside[list].end());
    outside_offsets.push_back(outside.size());
  }
  record_.append("/lists/offsets", offsets);
  record_.write_text("/lists/outside", outside);
  record_.append("/lists/outside_offsets", outside_offsets);
}

void OverlapWriter::finish(const RunRecord& run) {
  add_study();
  record_.attribute("format_version", results_format_version);
  record_.attribute("program_version", std::string(PERMSEA_VERSION));
  record_.attribute("command_line", run.command_line);
  record_.attribute("input_roles", collect(study_.inputs, &InputFile::role));
  record_.attribute("input_names", collect(study_.inputs, &InputFile::name));
  record_.attribute("input_checksums", collect(study_.inputs, &InputFile::checksum));
  write_settings(record_, run.settings);
  record_.write_text("/run/notices", collect(run.notices, [](const Notice& notice) {
                       return with_flags(notice.line());
                     }));
  record_.write_text("/run/notice_codes", collect(run.notices, &Notice::code));
  record_.close();
  table_.sync();
  h5_.sync();
  h5_.commit();
  table_.commit();
}

}  // namespace permsea::io

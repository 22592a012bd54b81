#include "io/overlap/writer.hpp"

#include <algorithm>
#include <type_traits>

#include "core/collect.hpp"
#include "core/parallel.hpp"
#include "io/overlap/columns.hpp"
#include "io/record/layout.hpp"
#include "io/record/shared_parts.hpp"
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
}

void OverlapWriter::add_study() {
  write_names(record_, study_);
  record_.append("/contrasts/row_offsets", row_offsets_);
  record_.append("/contrasts/significant", significant_);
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
  write_origin(record_, study_, run);
  record_.close();
  table_.sync();
  h5_.commit();
  table_.commit();
}

}  // namespace permsea::io

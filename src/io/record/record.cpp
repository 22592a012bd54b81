#include "io/record/record.hpp"

#include <algorithm>
#include <array>
#include <cfloat>
#include <functional>
#include <numeric>

#include "io/record/layout.hpp"
#include "io/record/model_record.hpp"
#include "io/record/settings.hpp"

namespace permsea::io {
namespace {

// A screen's histograms would outweigh all else, so above this many contrasts their bins are
// merged.
constexpr std::size_t many_contrasts = 16;
constexpr std::size_t bins_of_many_contrasts = 128;

constexpr std::array<std::string_view, 3> left_out_names = {"too small", "too large", "whole list"};

template <class Range, class Get>
auto collect(const Range& items, Get get) {
  std::vector<std::remove_cvref_t<std::invoke_result_t<Get, decltype(*items.begin())>>> values;
  values.reserve(items.size());
  for (const auto& item : items) values.push_back(std::invoke(get, item));
  return values;
}

// Adds up each run of `merged` neighbours.
template <class Count>
std::vector<Count> merge_bins(const std::vector<std::uint64_t>& histogram, std::size_t merged) {
  std::vector<Count> counts(histogram.size() / merged);
  const std::uint64_t* next = histogram.data();
  for (Count& count : counts) {
    count = static_cast<Count>(std::accumulate(next, next + merged, std::uint64_t{0}));
    next += merged;
  }
  return counts;
}

void write_contrasts(H5Writer& file, const Study& study) {
  file.write_text("/contrasts/name", collect(study.contrasts, &Contrast::name));
  file.write_text("/contrasts/positive", collect(study.contrasts, &Contrast::positive));
  file.write_text("/contrasts/negative", collect(study.contrasts, &Contrast::negative));
  file.append("/contrasts/weight", collect(study.contrasts, &Contrast::weight));
  file.write_text("/contrasts/skipped/name", collect(study.skipped, &SkippedContrast::name));
  file.write_text("/contrasts/skipped/reason",
                  collect(study.skipped, [](const SkippedContrast& skipped) {
                    return with_flags(skipped.reason);
                  }));
}

void write_phenotypes(H5Writer& file, const Study& study) {
  file.write_text("/samples", study.samples);
  file.write_text("/contrasts/metric", collect(study.contrasts, [&](const Contrast& contrast) {
                    if (study.mode == Mode::model) return std::string("moderated-t");
                    return std::string(metric_names[static_cast<std::size_t>(contrast.metric)]);
                  }));
  const std::size_t samples = study.samples.size();
  for (const Contrast& contrast : study.contrasts) {
    const SampleLabels labels = labels_of(study, contrast);
    std::vector<std::int32_t> blocks(contrast.blocks.begin(), contrast.blocks.end());
    blocks.resize(contrast.samples.size());
    file.append("/contrasts/continuous", std::vector{static_cast<std::uint8_t>(labels.continuous)});
    file.append("/contrasts/labels", by_study_sample(study, contrast, labels.values, std::nan("")),
                samples);
    file.append("/contrasts/blocks", by_study_sample(study, contrast, blocks, -1), samples);
  }
}

void write_run(H5Writer& file, const RunRecord& run) {
  file.write_text("/run/host", collect(run.ranks, &RankRecord::host));
  file.write_text("/run/device", collect(run.ranks, &RankRecord::device));
  file.append("/run/threads", collect(run.ranks, &RankRecord::threads));
  file.append("/run/permutations", collect(run.ranks, &RankRecord::permutations));
  for (std::size_t stage = 0; stage < stage_names.size(); ++stage) {
    file.append("/run/seconds/" + std::string(stage_names[stage]),
                collect(run.ranks, [&](const RankRecord& rank) { return rank.seconds[stage]; }));
  }
  file.append("/run/kernel_seconds", collect(run.ranks, &RankRecord::kernel_seconds));
  file.write_text("/run/kernel_profile", collect(run.ranks, &RankRecord::kernel_profile));
  file.write_text("/run/notices", collect(run.notices, [](const Notice& notice) {
                    return with_flags(notice.line());
                  }));
  file.write_text("/run/notice_codes", collect(run.notices, &Notice::code));
}

}  // namespace

// One contrast makes a few megabytes, which take longer to compress than to write.
RecordWriter::RecordWriter(const AtomicFile& file, const Study& study, const Options& options,
                           unsigned threads)
    : file_(file, study.contrasts.size() > 1, threads),
      study_(study),
      options_(options),
      text_widths_{text_width(collect(study.contrasts, &Contrast::name)),
                   text_width(study.sets.names, 2), no_null_of_this_sign.size(), 0},
      in_leading_edge_(study.genes.size()) {}

void RecordWriter::add_contrast(const ContrastResult& result) {
  row_offsets_.push_back(row_offsets_.back() + result.rows.size());
  ranking_offsets_.push_back(ranking_offsets_.back() + result.ranked_genes.size());
  file_.append("/ranking/gene", result.ranked_genes);
  file_.append("/ranking/score", result.ranked_scores);
  file_.append("/contrasts/permutations", std::vector{result.permutations});
  file_.append("/contrasts/exhaustive", std::vector{static_cast<std::uint8_t>(result.exhaustive)});
  add_null(result);
  add_left_out(result);
  if (study_.mode == Mode::model) append_fits(file_, result);
  if (study_.mode == Mode::preranked) return;
  for (const auto& row : result.rows) {
    for (const auto gene : row.leading_edge) in_leading_edge_[gene] = true;
  }
}

void RecordWriter::add_null(const ContrastResult& result) {
  if (bins_ == 0) {
    const bool alone = study_.contrasts.size() == 1;
    bins_ = study_.contrasts.size() > many_contrasts
                ? std::min<std::size_t>(result.bins, bins_of_many_contrasts)
                : result.bins;
    kept_ = alone ? result.kept
                  : std::max(result.kept, std::min(options_.keep_null, options_.permutations));
    narrow_counts_ = std::max(options_.permutations, result.permutations) <= INT32_MAX;
  }
  const std::size_t merged = result.bins / bins_;
  if (narrow_counts_) {
    file_.append("/null/histogram", merge_bins<std::uint32_t>(result.histogram, merged), bins_);
  } else {
    file_.append("/null/histogram", merge_bins<std::uint64_t>(result.histogram, merged), bins_);
  }
  if (kept_ == 0) return;
  // A contrast with few distinct labelings has fewer scores than the others.
  std::vector<double> scores(kept_, std::nan(""));
  for (std::size_t row = 0; row < result.histogram.size() / result.bins; ++row) {
    std::copy_n(result.null_scores.begin() + row * result.kept,
                std::min<std::size_t>(result.kept, kept_), scores.begin());
    file_.append("/null/scores", scores, kept_);
    if (row % 64 == 63) file_.flush();
  }
}

void RecordWriter::add_left_out(const ContrastResult& result) {
  const auto& sets = result.left_out;
  file_.append("/sets/left_out/contrast", std::vector(sets.size(), result.contrast));
  file_.append("/sets/left_out/set", collect(sets, &LeftOutSet::set));
  file_.append("/sets/left_out/size", collect(sets, &LeftOutSet::size));
  const auto reasons = collect(sets, [](const LeftOutSet& set) {
    return left_out_names[static_cast<std::size_t>(set.reason)];
  });
  file_.append_text("/sets/left_out/reason", reasons, left_out_names.back().size());
}

void RecordWriter::add_rows(std::span<const Row> rows) {
  if (rows.empty()) return;
  const auto add_column = [&](const char* name, auto get) {
    const auto path = std::string("/results/") + name;
    const auto cells = collect(rows, get);
    if constexpr (std::is_same_v<decltype(get(rows.front())), Text>) {
      file_.append_text(path, collect(cells, &Text::value),
                        text_widths_[static_cast<std::size_t>(cells.front().kind)]);
    } else {
      file_.append(path, cells);
    }
  };
  for_each_column(add_column);
  for_each_extra_column(add_column);
}

// Heat maps show only leading edges, and need no more than single precision.
void RecordWriter::add_expression() {
  const std::size_t samples = study_.samples.size();
  std::vector<std::uint32_t> genes;
  std::vector<float> values;
  file_.append("/expression/values", values, samples);
  values.resize(samples);
  for (std::uint32_t gene = 0; gene < in_leading_edge_.size(); ++gene) {
    if (!in_leading_edge_[gene]) continue;
    genes.push_back(gene);
    for (std::size_t sample = 0; sample < samples; ++sample) {
      values[sample] = static_cast<float>(
          std::clamp<double>(study_.expression[gene * samples + sample], -FLT_MAX, FLT_MAX));
    }
    file_.append("/expression/values", values, samples);
    if (genes.size() % 2048 == 0) file_.flush();
  }
  file_.append("/expression/gene", genes);
}

void RecordWriter::add_study() {
  file_.write_text("/genes", study_.genes);
  file_.write_text("/sets/name", study_.sets.names);
  file_.write_text("/sets/description", study_.sets.descriptions);
  file_.append("/sets/listed_size", study_.sets.listed_sizes);
  file_.append("/sets/offsets", study_.sets.offsets);
  file_.append("/sets/members", study_.sets.members);
  file_.append("/ranking/offsets", ranking_offsets_);
  file_.append("/contrasts/row_offsets", row_offsets_);
  std::vector<double> edges;
  for (std::size_t edge = 0; edge <= bins_; ++edge) edges.push_back(2.0 * edge / bins_ - 1);
  file_.append("/null/edges", edges);
  write_contrasts(file_, study_);
  if (study_.mode != Mode::preranked) {
    write_phenotypes(file_, study_);
    add_expression();
  }
  if (study_.mode == Mode::model) write_model(file_, study_);
  file_.flush();
}

void RecordWriter::finish(const RunRecord& run) {
  file_.attribute("format_version", results_format_version);
  file_.attribute("program_version", std::string(PERMSEA_VERSION));
  file_.attribute("command_line", run.command_line);
  file_.attribute("input_roles", collect(study_.inputs, &InputFile::role));
  file_.attribute("input_names", collect(study_.inputs, &InputFile::name));
  file_.attribute("input_checksums", collect(study_.inputs, &InputFile::checksum));
  write_settings(file_, run.settings);
  write_run(file_, run);
  file_.close();
}

}  // namespace permsea::io

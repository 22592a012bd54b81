#include "io/record/record.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "core/collect.hpp"
#include "io/record/layout.hpp"
#include "io/record/model_record.hpp"
#include "io/record/shared_parts.hpp"

namespace permsea::io {
namespace {

void write_contrasts(H5Writer& file, const Study& study) {
  file.write_text("/contrasts/positive", collect(study.contrasts, &Contrast::positive));
  file.write_text("/contrasts/negative", collect(study.contrasts, &Contrast::negative));
  file.append("/contrasts/weight", collect(study.contrasts, &Contrast::weight));
  if (study.mode == Mode::preranked)
    file.write_text("/contrasts/ranked_by", collect(study.contrasts, &Contrast::ranked_by));
  if (!study.contrasts.front().part.empty())
    file.write_text("/contrasts/split", collect(study.contrasts, &Contrast::part));
  if (study.mode != Mode::perturb) return;
  file.append("/contrasts/cells", collect(study.contrasts, &Contrast::cells));
  file.append("/contrasts/is_control", collect(study.contrasts, [](const Contrast& one) {
                return std::uint8_t(one.is_control);
              }));
  file.append("/contrasts/drawn",
              collect(study.contrasts, [](const Contrast& one) { return one.resampling.drawn; }));
  file.append("/contrasts/excess",
              collect(study.contrasts, [](const Contrast& one) { return one.resampling.excess; }));
}

void write_phenotypes(H5Writer& file, const Study& study) {
  file.write_text("/samples", study.samples);
  file.write_text("/contrasts/metric", collect(study.contrasts, [&](const Contrast& contrast) {
                    if (study.mode == Mode::model)
                      return std::string(contrast.joined.empty() ? "moderated-t" : "moderated-F");
                    return std::string(metric_names[static_cast<std::size_t>(contrast.metric)]);
                  }));
  const std::size_t samples = study.samples.size();
  for (const Contrast& contrast : study.contrasts) {
    std::vector<std::int32_t> blocks(contrast.blocks.begin(), contrast.blocks.end());
    blocks.resize(contrast.samples.size());
    file.append("/contrasts/continuous",
                std::vector{static_cast<std::uint8_t>(contrast.continuous)});
    file.append("/contrasts/labels",
                by_study_sample(study, contrast, contrast.labels, std::nan("")), samples);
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
}

}  // namespace

// One contrast makes a few megabytes, which take longer to compress than to write.
RecordWriter::RecordWriter(const AtomicFile& file, const Study& study, const Options& options,
                           unsigned threads, bool compact)
    : file_(file, study.contrasts.size() > 1, threads),
      study_(study),
      options_(options),
      compact_(compact),
      in_leading_edge_(study.genes.size()) {}

void RecordWriter::add(const EncodedResults& results) {
  for (const auto rows : results.rows) row_offsets_.push_back(row_offsets_.back() + rows);
  for (const auto genes : results.ranked)
    ranking_offsets_.push_back(ranking_offsets_.back() + genes);
  bins_ = results.bins;
  for (const auto gene : results.leading_genes) in_leading_edge_[gene] = true;
  file_.append(results.record);
}

void RecordWriter::add_null_scores(const ContrastResult& result) {
  const std::size_t kept =
      study_.contrasts.size() == 1
          ? result.kept
          : std::max(result.kept, std::min(options_.keep_null, options_.permutations));
  if (kept == 0) return;
  // A contrast with few distinct labelings has fewer scores than the others.
  std::vector<double> scores(kept, std::nan(""));
  for (std::size_t row = 0; row < result.histogram.size() / result.bins; ++row) {
    std::copy_n(result.null_scores.begin() + row * result.kept,
                std::min<std::size_t>(result.kept, kept), scores.begin());
    file_.append("/null/scores", scores, kept);
    if (row % 64 == 63) file_.flush();
  }
  file_.flush();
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
  write_names(file_, study_);
  file_.append("/contrasts/row_offsets", row_offsets_);
  if (compact_) {
    file_.append("/matrix/set", study_.tested_sets);
  } else {
    file_.append("/ranking/offsets", ranking_offsets_);
    std::vector<double> edges;
    for (std::size_t edge = 0; edge <= bins_; ++edge) edges.push_back(2.0 * edge / bins_ - 1);
    file_.append("/null/edges", edges);
  }
  write_contrasts(file_, study_);
  if (has_samples(study_.mode)) {
    write_phenotypes(file_, study_);
    add_expression();
  }
  if (study_.mode == Mode::model) write_model(file_, study_);
  file_.flush();
}

void RecordWriter::finish(const RunRecord& run) {
  file_.attribute("format_version",
                  compact_ ? results_format_version : full_results_format_version);
  write_origin(file_, study_, run);
  write_run(file_, run);
  file_.close();
}

}  // namespace permsea::io

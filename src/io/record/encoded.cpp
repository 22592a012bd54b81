#include "io/record/encoded.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>

#include "core/collect.hpp"
#include "core/verdict.hpp"
#include "io/hdf5/h5_writer.hpp"
#include "io/record/columns.hpp"
#include "io/record/model_record.hpp"
#include "io/text/tsv.hpp"

namespace permsea::io {
namespace {

// A screen's histograms would outweigh all else, so their bins are merged.
constexpr std::size_t bins_of_many_contrasts = 128;

constexpr std::array<std::string_view, 3> left_out_names = {"too small", "too large", "whole list"};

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

}  // namespace

/// Joins genes' names with commas. A list's leading edges name tens of thousands, and copying a
/// fixed number of bytes for each is several times as fast as appending strings.
class Encoder::Joiner {
 public:
  explicit Joiner(const std::vector<std::string>& names) {
    starts_.reserve(names.size() + 1);
    for (const std::string& name : names) starts_.push_back(text_.append(name).append(",").size());
    text_.append(copied, ',');
  }

  [[nodiscard]] std::string operator()(const std::vector<std::uint32_t>& genes) const {
    std::size_t size = 0;
    for (const auto gene : genes) size += starts_[gene + 1] - starts_[gene];
    std::string line(size + copied, ',');
    char* to = line.data();
    for (const auto gene : genes) {
      const std::size_t length = starts_[gene + 1] - starts_[gene];
      for (std::size_t done = 0; done < length; done += copied)
        std::memcpy(to + done, &text_[starts_[gene] + done], copied);
      to += length;
    }
    line.resize(genes.empty() ? 0 : size - 1);
    return line;
  }

 private:
  static constexpr std::size_t copied = 16;
  std::string text_;
  std::vector<std::size_t> starts_ = {0};
};

RecordLayout layout_of(const Study& study, const Options& options, bool compact) {
  const bool has_f_test = std::ranges::any_of(
      study.contrasts, [](const Contrast& contrast) { return !contrast.joined.empty(); });
  return {compact,
          columns_of(study, options),
          has_f_test,
          study.contrasts.size(),
          text_width(collect(study.contrasts, &Contrast::name)),
          options.permutations,
          study.tested_sets};
}

RecordExtent& RecordExtent::operator+=(const RecordExtent& more) {
  contrasts += more.contrasts;
  rows += more.rows;
  ranked += more.ranked;
  left_out += more.left_out;
  null_rows += more.null_rows;
  return *this;
}

RecordExtent extent_of(const ContrastResult& result) {
  return {1, result.rows.size(), result.ranked_genes.size(), result.left_out.size(),
          result.histogram.size() / result.bins};
}

Encoder::Encoder(const Study& study, const RecordLayout& layout, RecordExtent before)
    : study_(study),
      layout_(layout),
      before_(before),
      reached_(before),
      join_(std::make_shared<Joiner>(study.genes)),
      set_width_(text_width(study.sets.names, 2)),
      collection_width_(text_width(study.sets.collections)),
      matrix_columns_(study.sets.names.size(), UINT32_MAX) {
  for (std::size_t column = 0; column < layout.matrix_sets.size(); ++column)
    matrix_columns_[layout.matrix_sets[column]] = column;
}

void Encoder::add(const ContrastResult& result) {
  H5Part& record = encoded_.record;
  record.append("/contrasts/permutations", std::vector{result.permutations});
  record.append("/contrasts/exhaustive", std::vector{static_cast<std::uint8_t>(result.exhaustive)});
  if (result.scale) {
    record.append_text("/contrasts/scale", std::span(&scale_names[std::size_t(*result.scale)], 1),
                       scale_names.back().size());
  } else {
    record.append("/contrasts/further", std::vector{result.further});
  }
  encoded_.significant.push_back(std::ranges::count_if(result.rows, is_significant));
  for (const SetResult& row : result.rows) {
    if (layout_.columns.screen)
      (layout_.compact && row.group < 0 ? encoded_.other_pvals : encoded_.row_pvals)
          .push_back(row.pval);
  }
  add_fits(result);
  add_matrix_rows(result);
  if (layout_.compact) {
    record.append("/contrasts/genes", std::vector{std::uint32_t(result.ranked_genes.size())});
    record.append("/contrasts/tested", std::vector{std::uint32_t(result.rows.size())});
    std::vector<SetResult> significant;
    std::ranges::copy_if(result.rows, std::back_inserter(significant),
                         [](const SetResult& row) { return row.group >= 0; });
    add_rows(result, significant);
  } else {
    record.append("/ranking/gene", result.ranked_genes);
    record.append("/ranking/score", result.ranked_scores);
    encoded_.ranked.push_back(result.ranked_genes.size());
    add_histogram(result);
    add_left_out(result);
    add_rows(result, result.rows);
  }
  reached_ += extent_of(result);
}

void Encoder::add_fits(const ContrastResult& result) {
  const GeneFits& fits = result.fits;
  if (study_.mode == Mode::model) {
    encoded_.record.append("/contrasts/prior_df", std::vector{fits.prior_df});
    encoded_.record.append("/contrasts/residual_df", std::vector{fits.residual_df});
  }
  if (layout_.compact) return;
  for (const auto& [path, values] :
       {std::pair{"/ranking/log_fold_change", &fits.log_fold_changes},
        std::pair{"/ranking/t", &fits.t}, std::pair{"/ranking/pval", &fits.pvals},
        std::pair{"/ranking/padj", &fits.padjs}, std::pair{"/ranking/mean", &fits.means},
        std::pair{"/ranking/sd", &fits.sds}, std::pair{"/ranking/prior_sd", &fits.prior_sds}}) {
    if (!values->empty()) encoded_.record.append(path, *values);
  }
  if (study_.mode == Mode::model) encoded_.genes += gene_rows(study_, result, layout_.has_f_test);
  if (!has_samples(study_.mode)) return;
  std::vector<bool> leads(study_.genes.size());
  for (const SetResult& row : result.rows) {
    for (const std::uint32_t gene : row.leading_edge) leads[gene] = true;
  }
  for (std::uint32_t gene = 0; gene < leads.size(); ++gene) {
    if (leads[gene]) encoded_.leading_genes.push_back(gene);
  }
}

void Encoder::add_rows(const ContrastResult& result, std::span<const SetResult> sets) {
  const auto row_of = [&](const SetResult& set) {
    return Row{&study_, &set, result.contrast, std::uint32_t(reached_.null_rows),
               (*join_)(set.leading_edge)};
  };
  const Columns columns = {layout_.columns.robust, layout_.columns.split};
  const std::vector<Row> rows = collect(sets, row_of);
  encoded_.rows.push_back(rows.size());

  Tsv table(Tsv::Formulas::defuse);
  for (const Row& row : rows) {
    for_each_column(columns, [&](const char*, auto get) {
      if constexpr (std::is_same_v<decltype(get(row)), Text>) {
        table.cell(get(row).value);
      } else {
        table.cell(get(row));
      }
    });
    table.end_row();
  }
  encoded_.table += table.text();

  const std::array<std::size_t, 5> widths = {layout_.name_width, set_width_, collection_width_,
                                             no_null_of_this_sign.size(), 0};  // By Text::Kind.
  const Row any = row_of(result.rows.at(0));
  const auto add_column = [&](std::string_view name, auto get) {
    if (layout_.compact && name == "null_row") return;
    const auto path = std::string("/results/").append(name);
    const auto cells = collect(rows, get);
    if constexpr (std::is_same_v<decltype(get(any)), Text>) {
      encoded_.record.append_text(path, collect(cells, &Text::value),
                                  widths[static_cast<std::size_t>(get(any).kind)]);
    } else {
      encoded_.record.append(path, cells);
    }
  };
  for_each_column(columns, add_column);
  for_each_extra_column(add_column);
}

void Encoder::add_matrix_rows(const ContrastResult& result) {
  const auto add = [&](const char* path, double SetResult::*value) {
    std::vector<double> cells(layout_.matrix_sets.size(), std::nan(""));
    for (const SetResult& row : result.rows) cells.at(matrix_columns_[row.set]) = row.*value;
    if (layout_.compact) return encoded_.record.append(path, cells, cells.size());
    encoded_.matrix_rows.insert(encoded_.matrix_rows.end(), cells.begin(), cells.end());
  };
  add("/matrix/nes", &SetResult::nes);
  add("/matrix/padj", &SetResult::padj);
  if (!layout_.compact) return;
  add("/matrix/es", &SetResult::es);
  add("/matrix/pval", &SetResult::pval);
  if (layout_.columns.robust) add("/matrix/padj_robust", &SetResult::padj_robust);
}

void Encoder::add_histogram(const ContrastResult& result) {
  const std::size_t bins = layout_.contrasts > most_contrasts_apart
                               ? std::min<std::size_t>(result.bins, bins_of_many_contrasts)
                               : result.bins;
  encoded_.bins = bins;
  const std::size_t merged = result.bins / bins;
  if (std::max(layout_.permutations, result.permutations) <= INT32_MAX) {
    encoded_.record.append("/null/histogram", merge_bins<std::uint32_t>(result.histogram, merged),
                           bins);
  } else {
    encoded_.record.append("/null/histogram", merge_bins<std::uint64_t>(result.histogram, merged),
                           bins);
  }
}

void Encoder::add_left_out(const ContrastResult& result) {
  H5Part& record = encoded_.record;
  const auto& sets = result.left_out;
  record.append("/sets/left_out/contrast",
                std::vector(sets.size(), std::uint32_t(reached_.contrasts)));
  record.append("/sets/left_out/set", collect(sets, &LeftOutSet::set));
  record.append("/sets/left_out/size", collect(sets, &LeftOutSet::size));
  const auto reasons = collect(sets, [](const LeftOutSet& set) {
    return left_out_names[static_cast<std::size_t>(set.reason)];
  });
  record.append_text("/sets/left_out/reason", reasons, left_out_names.back().size());
}

// A chunk that two blocks share is left to the writer, so chunks are kept well below a block.
EncodedResults Encoder::finish(bool compressed) && {
  H5Part& record = encoded_.record;
  if (compressed && layout_.compact) {
    record.compress("/matrix/", before_.contrasts, 2048 / layout_.matrix_sets.size() + 1);
  } else if (compressed) {
    record.compress("/results/", before_.rows, 4096);
    record.compress("/ranking/", before_.ranked, 16384);
    record.compress("/sets/left_out/", before_.left_out, 4096);
    record.compress("/null/histogram", before_.null_rows, 128);
  }
  return std::move(encoded_);
}

}  // namespace permsea::io

#include "io/record/writer.hpp"

#include <algorithm>
#include <future>
#include <memory>

#include "core/parallel.hpp"
#include "io/record/columns.hpp"
#include "io/record/layout.hpp"
#include "io/record/model_record.hpp"
#include "io/text/tsv.hpp"

namespace permsea::io {

constexpr std::size_t contrasts_worth_a_flush = 32;
/// Enough that neither file waits while the other is slow for a moment.
constexpr std::size_t blocks_in_writing = 4;

ResultWriter::ResultWriter(const std::filesystem::path& folder, const Study& study,
                           const Options& options, unsigned threads, bool compact)
    : study_(study),
      threads_(threads),
      layout_(layout_of(study, options, compact)),
      table_(folder / table_name),
      h5_(folder / results_name),
      record_(h5_, study, options, threads, compact),
      to_tables_(threads > 1 ? blocks_in_writing : 0),
      to_record_(threads > 1 ? blocks_in_writing : 0) {
  if (!compact) matrices_.emplace(folder, study, threads);
  if (study.mode == Mode::model && !compact) genes_.emplace(folder / genes_name);
  if (layout_.columns.screen) held_.emplace(folder);
  Tsv header(Tsv::Formulas::keep);
  for_each_column(layout_.columns, [&](const char* name, auto) { header.cell(name); });
  header.end_row();
  table_.append(header.text());
  if (genes_) genes_->append(gene_header(layout_.has_f_test));
}

void ResultWriter::add(std::span<const ContrastResult> results) {
  std::vector<RecordExtent> before;
  for (const ContrastResult& result : results) {
    before.push_back(added_);
    added_ += extent_of(result);
  }
  std::vector<EncodedResults> parts(results.size());
  parallel_for(results.size(), threads_, [&](std::size_t i, unsigned) {
    Encoder encoder(study_, layout_, before[i]);
    encoder.add(results[i]);
    parts[i] = std::move(encoder).finish(false);
  });
  for (const ContrastResult& result : results) record_.add_null_scores(result);
  for (EncodedResults& part : parts) add(std::move(part));
  to_record_.finish();
  to_tables_.finish();
}

void ResultWriter::add(EncodedResults results) {
  const auto part = std::make_shared<const EncodedResults>(std::move(results));
  to_tables_.push([this, part] {
    held_ ? held_->add(*part) : table_.append(part->table);
    if (genes_) genes_->append(part->genes);
    if (matrices_) matrices_->add(part->matrix_rows);
    table_.start_sync();
  });
  to_record_.push([this, part] {
    record_.add(*part);
    h5_.start_sync();
    unflushed_ += part->rows.size();
    // A flush starts threads, which a screen's small blocks would not repay.
    if (unflushed_ < contrasts_worth_a_flush && !has_samples(study_.mode)) return;
    record_.flush();
    unflushed_ = 0;
  });
}

void ResultWriter::finish(const std::function<RunRecord()>& record) {
  to_tables_.finish();
  if (held_) {
    to_record_.finish();
    held_->finish(threads_, [&](std::string_view lines, const std::vector<double>& padjs) {
      table_.append(lines);
      table_.start_sync();
      record_.add_screen_padjs(padjs);
    });
  }
  std::vector<AtomicFile*> tables = {&table_};
  if (genes_) tables.push_back(&*genes_);
  auto syncing = std::async(threads_ > 1 ? std::launch::async : std::launch::deferred, [&] {
    if (matrices_) std::ranges::copy(matrices_->write(), std::back_inserter(tables));
    for (AtomicFile* table : tables) table->sync();
  });
  to_record_.finish();
  record_.add_study();
  syncing.get();
  record_.finish(record());
  h5_.commit();
  for (AtomicFile* table : tables) table->commit();
}

}  // namespace permsea::io

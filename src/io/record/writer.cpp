#include "io/record/writer.hpp"

#include <algorithm>
#include <future>
#include <optional>

#include "core/parallel.hpp"
#include "core/serial_queue.hpp"
#include "io/record/columns.hpp"
#include "io/record/layout.hpp"
#include "io/record/matrices.hpp"
#include "io/record/model_record.hpp"
#include "io/record/record.hpp"
#include "io/record/screen_table.hpp"
#include "io/text/tsv.hpp"

namespace permsea::io {

constexpr std::size_t contrasts_worth_a_flush = 32;
/// Enough that neither file waits while the other is slow for a moment.
constexpr std::size_t blocks_in_writing = 4;

struct ResultWriter::State {
  State(const std::filesystem::path& folder, const Study& the_study, const Options& options,
        unsigned thread_count, bool compact)
      : study(the_study),
        threads(thread_count),
        layout(layout_of(study, options, compact)),
        table(folder / table_name),
        h5(folder / results_name),
        record(h5, study, options, threads, compact),
        to_tables(threads > 1 ? blocks_in_writing : 0),
        to_record(threads > 1 ? blocks_in_writing : 0) {
    if (!compact) matrices.emplace(folder, study, threads);
    if (study.mode == Mode::model && !compact) genes.emplace(folder / genes_name);
    if (layout.columns.screen) held.emplace(folder);
  }

  const Study& study;
  unsigned threads;
  RecordLayout layout;
  AtomicFile table;
  std::optional<ScreenTable> held;
  std::optional<Matrices> matrices;
  std::optional<AtomicFile> genes;
  AtomicFile h5;
  RecordWriter record;
  RecordExtent added;         ///< As results, and not ready encoded.
  std::size_t unflushed = 0;  ///< Contrasts.
  // HDF5 takes one thread at a time, so the tables are written beside it. These two come last, so
  // that their threads end before the files do.
  SerialQueue to_tables;
  SerialQueue to_record;

  void append(EncodedResults results) {
    const auto part = std::make_shared<const EncodedResults>(std::move(results));
    to_tables.push([this, part] {
      held ? held->add(*part) : table.append(part->table);
      if (genes) genes->append(part->genes);
      if (matrices) matrices->add(part->matrix_rows);
      table.start_sync();
    });
    to_record.push([this, part] {
      record.add(*part);
      h5.start_sync();
      unflushed += part->rows.size();
      // A flush starts threads, which a screen's small blocks would not repay.
      if (unflushed < contrasts_worth_a_flush && !has_samples(study.mode)) return;
      record.flush();
      unflushed = 0;
    });
  }

  void await_writing() {
    to_record.finish();
    to_tables.finish();
  }
};

ResultWriter::ResultWriter(const std::filesystem::path& folder, const Study& study,
                           const Options& options, unsigned threads, bool compact)
    : state_(std::make_unique<State>(folder, study, options, threads, compact)) {
  Tsv header(Tsv::Formulas::keep);
  for_each_column(state_->layout.columns, [&](const char* name, auto) { header.cell(name); });
  header.end_row();
  state_->table.append(header.text());
  if (auto& genes = state_->genes) genes->append(gene_header(state_->layout.has_f_test));
}

ResultWriter::~ResultWriter() = default;

void ResultWriter::add(std::span<const ContrastResult> results) {
  State& state = *state_;
  std::vector<RecordExtent> before;
  for (const ContrastResult& result : results) {
    before.push_back(state.added);
    state.added += extent_of(result);
  }
  std::vector<EncodedResults> parts(results.size());
  parallel_for(results.size(), state.threads, [&](std::size_t i, unsigned) {
    Encoder encoder(state.study, state.layout, before[i]);
    encoder.add(results[i]);
    parts[i] = std::move(encoder).finish(false);
  });
  for (const ContrastResult& result : results) state.record.add_null_scores(result);
  for (EncodedResults& part : parts) state.append(std::move(part));
  state.await_writing();
}

void ResultWriter::add(EncodedResults results) { state_->append(std::move(results)); }

void ResultWriter::finish(const std::function<RunRecord()>& record) {
  State& state = *state_;
  state.to_tables.finish();
  if (auto& held = state.held) {
    state.to_record.finish();
    held->finish(state.threads, [&](std::string_view lines, const std::vector<double>& padjs) {
      state.table.append(lines);
      state.table.start_sync();
      state.record.add_screen_padjs(padjs);
    });
  }
  std::vector<AtomicFile*> tables = {&state.table};
  if (state.genes) tables.push_back(&*state.genes);
  auto syncing = std::async(state.threads > 1 ? std::launch::async : std::launch::deferred, [&] {
    if (state.matrices) std::ranges::copy(state.matrices->write(), std::back_inserter(tables));
    for (AtomicFile* table : tables) table->sync();
  });
  state.to_record.finish();
  state.record.add_study();
  syncing.get();
  state.record.finish(record());
  state.h5.sync();
  state.h5.commit();
  for (AtomicFile* table : tables) table->commit();
}

}  // namespace permsea::io

#include "io/record/writer.hpp"

#include <future>
#include <optional>

#include "core/parallel.hpp"
#include "io/record/layout.hpp"
#include "io/record/matrices.hpp"
#include "io/record/model_record.hpp"
#include "io/record/record.hpp"
#include "io/text/tsv.hpp"

namespace permsea::io {
namespace {

std::vector<Row> rows_of(const Study& study, const ContrastResult& result,
                         std::uint32_t first_null_row) {
  std::vector<Row> rows;
  rows.reserve(result.rows.size());
  std::string genes;
  for (const SetResult& set : result.rows) {
    genes.clear();
    for (const auto gene : set.leading_edge) genes.append(study.genes[gene]).push_back(',');
    if (!genes.empty()) genes.pop_back();
    rows.push_back({&study, &set, result.contrast, first_null_row, genes});
  }
  return rows;
}

void format(const Row& row, Tsv& table) {
  for_each_column([&](const char*, auto get) {
    if constexpr (std::is_same_v<decltype(get(row)), Text>) {
      table.cell(get(row).value);
    } else {
      table.cell(get(row));
    }
  });
  table.end_row();
}

}  // namespace

struct ResultWriter::State {
  State(const std::filesystem::path& folder, const Study& the_study, const Options& options,
        unsigned thread_count)
      : study(the_study),
        threads(thread_count),
        table(folder / table_name),
        nes(folder / nes_name),
        padj(folder / padj_name),
        h5(folder / results_name),
        record(h5, study, options, threads),
        matrices(study) {
    if (study.mode == Mode::model) genes.emplace(folder / genes_name);
  }

  const Study& study;
  unsigned threads;
  AtomicFile table;
  AtomicFile nes;
  AtomicFile padj;
  std::optional<AtomicFile> genes;
  AtomicFile h5;
  RecordWriter record;
  Matrices matrices;
  std::uint32_t null_rows = 0;

  void add_to_table(std::span<const ContrastResult> results,
                    std::span<const std::vector<Row>> rows) {
    std::vector<Tsv> parts(results.size(), Tsv(Tsv::Formulas::defuse));
    std::vector<Tsv> gene_parts = parts;
    parallel_for(results.size(), threads, [&](std::size_t i, unsigned) {
      for (const Row& row : rows[i]) format(row, parts[i]);
      matrices.add(results[i]);
      if (genes) add_gene_rows(gene_parts[i], study, results[i]);
    });
    for (const Tsv& part : parts) table.append(part.text());
    table.start_sync();
    if (!genes) return;
    for (const Tsv& part : gene_parts) genes->append(part.text());
  }
};

ResultWriter::ResultWriter(const std::filesystem::path& folder, const Study& study,
                           const Options& options, unsigned threads)
    : state_(std::make_unique<State>(folder, study, options, threads)) {
  Tsv header(Tsv::Formulas::keep);
  for_each_column([&](const char* name, auto) { header.cell(name); });
  header.end_row();
  state_->table.append(header.text());
  if (auto& genes = state_->genes) {
    Tsv gene_header(Tsv::Formulas::keep);
    add_gene_header(gene_header);
    genes->append(gene_header.text());
  }
}

ResultWriter::~ResultWriter() = default;

void ResultWriter::add(std::span<const ContrastResult> results) {
  State& state = *state_;
  std::vector<std::uint32_t> first_null_rows;
  for (const auto& result : results) {
    first_null_rows.push_back(state.null_rows);
    state.null_rows += result.histogram.size() / result.bins;
  }
  std::vector<std::vector<Row>> rows(results.size());
  parallel_for(results.size(), state.threads, [&](std::size_t i, unsigned) {
    rows[i] = rows_of(state.study, results[i], first_null_rows[i]);
  });

  // HDF5 takes one thread at a time, so the table is written beside it.
  auto table = std::async(state.threads > 1 ? std::launch::async : std::launch::deferred,
                          [&] { state.add_to_table(results, rows); });
  for (std::size_t i = 0; i < results.size(); ++i) {
    state.record.add_contrast(results[i]);
    state.record.add_rows(rows[i]);
  }
  state.record.flush();
  table.get();
}

void ResultWriter::finish(const std::function<RunRecord()>& record) {
  State& state = *state_;
  state.record.add_study();
  state.matrices.write(state.nes, state.padj, state.threads);
  std::vector tables = {&state.table, &state.nes, &state.padj};
  if (state.genes) tables.push_back(&*state.genes);
  for (AtomicFile* table : tables) table->sync();
  state.record.finish(record());
  state.h5.sync();
  state.h5.commit();
  for (AtomicFile* table : tables) table->commit();
}

}  // namespace permsea::io

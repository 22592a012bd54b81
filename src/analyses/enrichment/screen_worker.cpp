#include "analyses/enrichment/screen_worker.hpp"

#include <algorithm>
#include <cereal/types/optional.hpp>
#include <cmath>

#include "analysis/list_tester.hpp"
#include "core/bytes.hpp"
#include "core/platform.hpp"
#include "io/run/journal.hpp"
#include "study/model/linear_model.hpp"

// Of these, only what a screen uses.
namespace permsea {

template <class Archive>
static void serialize(Archive& archive, GeneSets& sets) {
  archive(sets.names, sets.titles, sets.collections, sets.offsets, sets.members, sets.down);
}

template <class Archive>
static void serialize(Archive& archive, Contrast& list) {
  archive(list.name, list.part, list.ranked_by, list.weight, list.scores, list.continuous,
          list.samples, list.labels, list.genes, list.combination, list.joined, list.levels,
          list.detection_limit, list.resampling.drawn, list.resampling.excess);
}

template <class Archive>
static void serialize(Archive& archive, Design& design) {
  archive(design.coefficients, design.values, design.weights, design.subjects, design.correlation,
          design.averages);
}

template <class Archive>
static void serialize(Archive& archive, SetResult& row) {
  archive(row.set, row.size, row.es, row.credit, row.nes, row.pval, row.log10_pval,
          row.pval_log2err, row.pval_method, row.padj, row.pval_robust, row.padj_robust, row.fdr,
          row.fwer, row.n_extreme, row.n_same_sign, row.rank_at_max, row.leading_edge, row.null_row,
          row.null_mean, row.null_sd, row.pval_normal, row.group, row.theme);
}

template <class Archive>
static void serialize(Archive& archive, LeftOutSet& set) {
  archive(set.set, set.size, set.reason);
}

template <class Archive>
static void serialize(Archive& archive, ContrastResult& result) {
  archive(result.permutations, result.further, result.ranked_genes, result.ranked_scores,
          result.fits.t, result.rows, result.left_out, result.bins, result.histogram);
}

template <class Archive>
static void serialize(Archive& archive, Notice& notice) {
  archive(notice.level, notice.code, notice.subject, notice.text);
}

namespace analyses {

template <class Archive>
static void serialize(Archive& archive, TopSets::Entry& entry) {
  archive(entry.contrast, entry.set, entry.place, entry.row);
}

template <class Archive>
static void serialize(Archive& archive, ScreenedBlock& block) {
  archive(block.reached, block.results, block.best, block.notices, block.signless, block.whole);
}

namespace {

using analysis::Bytes;

/// Measured first, as growing it step by step would copy megabytes several times.
template <class... Values>
Bytes packed(const Values&... values) {
  const auto write = [&](cereal::BinaryOutputArchive& archive) { archive(values...); };
  std::size_t size = sizeof(std::uint32_t);  // for io::seal()
  write_archive(write, [&](std::span<const std::uint8_t> piece) { size += piece.size(); });
  Bytes bytes;
  bytes.reserve(size);
  write_archive(write, [&](std::span<const std::uint8_t> piece) {
    bytes.insert(bytes.end(), piece.begin(), piece.end());
  });
  return bytes;
}

struct Setup {
  Study study;
  Arguments arguments;
  std::optional<io::RecordLayout> layout;
  std::vector<std::shared_ptr<const Design>> designs;
  std::vector<std::shared_ptr<const ControlCells>> controls;
};

template <class Shared>
std::uint32_t place_among(const std::vector<Shared>& all, const Shared& one) {
  return std::ranges::find(all, one) - all.begin();
}

class ScreenWorker final : public analysis::BlockWorker {
 public:
  ScreenWorker(Setup setup, const Options& options, const analysis::WorkerContext& place)
      : setup_(std::move(setup)),
        tester_(std::exchange(setup_.study, {}), options, setup_.layout && setup_.layout->compact,
                place) {}

  Bytes work(const Bytes& bytes, unsigned lane) override {
    ScreenedBlock block;
    std::vector<Contrast> lists;
    std::vector<std::uint32_t> shared;
    read_archive(
        bytes, [&](cereal::BinaryInputArchive& archive) { archive(block.reached, lists, shared); });
    for (std::size_t i = 0; i < lists.size(); ++i) {
      if (!setup_.designs.empty()) lists[i].design = setup_.designs.at(shared[i]);
      if (!setup_.controls.empty()) lists[i].resampling.controls = setup_.controls.at(shared[i]);
    }
    const Study& study = tester_.load(lane, std::move(lists));
    std::optional<io::Encoder> encoder;
    if (const auto& layout = setup_.layout) encoder.emplace(study, *layout, block.reached);
    TopSets top;
    tester_.test(lane, [&](ContrastResult result, const Notices& notices) {
      top.consider(study, {&result, 1});
      block.reached += io::extent_of(result);
      block.signless += std::ranges::count_if(
          result.rows, [](const SetResult& row) { return std::isnan(row.nes); });
      for (const Notice& notice : notices.all())
        block.notices.emplace_back(study.contrasts[result.contrast].name, notice);
      encoder ? encoder->add(result) : block.whole.push_back(std::move(result));
    });
    if (encoder) block.results = std::move(*encoder).finish(true);
    block.best = top.entries();
    Bytes result = packed(block);
    io::seal(result);
    return result;
  }

  [[nodiscard]] std::uint64_t permutations() const override { return tester_.permutations(); }
  [[nodiscard]] engine::DeviceTimes times() const override { return tester_.times(); }

 private:
  Setup setup_;
  analysis::ListTester tester_;
};

std::unique_ptr<analysis::BlockWorker> make_worker(const Bytes& setup,
                                                   const analysis::WorkerContext& place) {
  // Each list takes megabytes and frees them. Giving those back to the system, only to fault them
  // in again, would take a fifth of the host's time.
  platform::keep_freed_memory();
  Setup given;
  Study& study = given.study;
  read_archive(setup, [&](cereal::BinaryInputArchive& archive) {
    std::size_t designs = 0;
    std::size_t controls = 0;
    archive(study.mode, study.genes, study.sets, study.samples, study.expression, given.arguments,
            given.layout, designs, controls);
    for (Design design; given.designs.size() < designs;
         given.designs.push_back(study::made_ready(design)))
      archive(design);
    for (ControlCells cells; given.controls.size() < controls;
         given.controls.push_back(std::make_shared<const ControlCells>(cells)))
      archive(cells);
  });
  Request request = {std::string(mode_names[std::size_t(study.mode)])};
  options_of(request).set(given.arguments);
  return std::make_unique<ScreenWorker>(std::move(given), request.options, place);
}

}  // namespace

const analysis::WorkerKind screen_worker = {"screen", analysis::ListTester::lanes, make_worker};

ScreenPacker::ScreenPacker(const Study& study) : study_(study) {
  const auto add = [](auto& all, const auto& one) {
    if (one && place_among(all, one) == all.size()) all.push_back(one);
  };
  for (const Contrast& contrast : study.contrasts) {
    add(designs_, contrast.design);
    add(controls_, contrast.resampling.controls);
  }
}

Bytes ScreenPacker::setup(Request request, const std::optional<io::RecordLayout>& layout) const {
  Bytes bytes = packed(study_.mode, study_.genes, study_.sets, study_.samples, study_.expression,
                       options_of(request).arguments(), layout, designs_.size(), controls_.size());
  for (const auto& design : designs_) std::ranges::copy(packed(*design), std::back_inserter(bytes));
  for (const auto& cells : controls_) std::ranges::copy(packed(*cells), std::back_inserter(bytes));
  return bytes;
}

Bytes ScreenPacker::block(const std::vector<Contrast>& lists,
                          const io::RecordExtent& before) const {
  std::vector<std::uint32_t> shared;
  shared.reserve(lists.size());
  for (const Contrast& list : lists)
    shared.push_back(list.design ? place_among(designs_, list.design)
                                 : place_among(controls_, list.resampling.controls));
  return packed(before, lists, shared);
}

ScreenedBlock unpack_block(std::span<const std::uint8_t> result) {
  return unpack<ScreenedBlock>(result);
}

io::RecordExtent unpack_reached(std::span<const std::uint8_t> result) {
  return unpack<io::RecordExtent>(result);
}

}  // namespace analyses
}  // namespace permsea

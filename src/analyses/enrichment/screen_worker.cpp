#include "analyses/enrichment/screen_worker.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/list_tester.hpp"
#include "core/bytes.hpp"
#include "core/platform.hpp"
#include "io/run/journal.hpp"

// Of these, only what a screen uses.
namespace permsea {

template <class Archive>
static void serialize(Archive& archive, GeneSets& sets) {
  archive(sets.names, sets.collections, sets.offsets, sets.members, sets.down);
}

template <class Archive>
static void serialize(Archive& archive, Contrast& list) {
  archive(list.name, list.ranked_by, list.weight, list.scores);
}

template <class Archive>
static void serialize(Archive& archive, Notice& notice) {
  archive(notice.level, notice.code, notice.subject, notice.text);
}

namespace analyses {

template <class Archive>
static void serialize(Archive& archive, TopSets::Entry& entry) {
  SetResult& row = entry.row;
  archive(entry.contrast, entry.set, entry.place, row.size, row.es, row.nes, row.pval,
          row.log10_pval, row.padj, row.padj_robust, row.fdr);
}

template <class Archive>
static void serialize(Archive& archive, ScreenedBlock& block) {
  archive(block.reached, block.results, block.best, block.notices, block.signless);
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

class ScreenWorker final : public analysis::BlockWorker {
 public:
  ScreenWorker(const Study& study, const Options& options, io::RecordLayout layout,
               const analysis::WorkerContext& place)
      : layout_(std::move(layout)), tester_(study, options, layout_.compact, place) {}

  Bytes work(const Bytes& bytes, unsigned lane) override {
    ScreenedBlock block;
    std::vector<Contrast> lists;
    read_archive(bytes,
                 [&](cereal::BinaryInputArchive& archive) { archive(block.reached, lists); });
    const Study& study = tester_.load(lane, std::move(lists));
    io::Encoder encoder(study, layout_, block.reached);
    TopSets top;
    tester_.test(lane, [&](const ContrastResult& result, const Notices& notices) {
      encoder.add(result);
      top.consider(study, {&result, 1});
      block.reached += io::extent_of(result);
      block.signless += std::ranges::count_if(
          result.rows, [](const SetResult& row) { return std::isnan(row.nes); });
      for (const Notice& notice : notices.all())
        block.notices.emplace_back(study.contrasts[result.contrast].name, notice);
    });
    block.results = std::move(encoder).finish(true);
    block.best = top.entries();
    Bytes result = packed(block);
    io::seal(result);
    return result;
  }

  [[nodiscard]] std::uint64_t permutations() const override { return tester_.permutations(); }
  [[nodiscard]] engine::DeviceTimes times() const override { return tester_.times(); }

 private:
  io::RecordLayout layout_;
  analysis::ListTester tester_;
};

std::unique_ptr<analysis::BlockWorker> make_worker(const Bytes& setup,
                                                   const analysis::WorkerContext& place) {
  // Each list takes megabytes and frees them. Giving those back to the system, only to fault them
  // in again, would take a fifth of the host's time.
  platform::keep_freed_memory();
  Study study;
  Arguments arguments;
  io::RecordLayout layout;
  read_archive(setup, [&](cereal::BinaryInputArchive& archive) {
    archive(study.genes, study.sets, arguments, layout);
  });
  Request request = {"preranked"};
  options_of(request).set(arguments);
  return std::make_unique<ScreenWorker>(study, request.options, std::move(layout), place);
}

}  // namespace

const analysis::WorkerKind screen_worker = {"screen", analysis::ListTester::lanes, make_worker};

Bytes pack_setup(const Study& study, Request request, const io::RecordLayout& layout) {
  return pack(study.genes, study.sets, options_of(request).arguments(), layout);
}

Bytes pack_lists(const std::vector<Contrast>& lists, const io::RecordExtent& before) {
  return packed(before, lists);
}

ScreenedBlock unpack_block(std::span<const std::uint8_t> result) {
  return unpack<ScreenedBlock>(result);
}

io::RecordExtent unpack_reached(std::span<const std::uint8_t> result) {
  return unpack<io::RecordExtent>(result);
}

}  // namespace analyses
}  // namespace permsea

#include "analysis/cells/cell_blocks.hpp"

#include <cstring>

#include "analysis/devices/gpu_trial.hpp"
#include "core/bytes.hpp"
#include "nulls/controls/scorer.hpp"

namespace permsea::analysis {
namespace {

/// Enough to keep a GPU busy. Each holds a block, so more would only take memory.
constexpr unsigned most_device_lanes = 8;

struct Setup {
  std::string origin;
  study::FeatureRules rules;
  std::optional<nulls::CellPlan> plan;
  Bytes address;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(origin, rules, plan, address);
  }
};

/// Begins a request. The arrays of a RowBlock follow it, widest first so that each is aligned, and
/// are used where they lie.
struct Request {
  u64 first = 0;
  u64 count = 0;
  u64 offsets = 0;
  u64 doubles = 0;
  u64 singles = 0;
};

template <class Value>
void append(Bytes& bytes, std::span<const Value> values) {
  const auto* const start = reinterpret_cast<const std::uint8_t*>(values.data());
  bytes.insert(bytes.end(), start, start + values.size_bytes());
}

template <class Value>
std::span<const Value> take(const std::uint8_t*& bytes, std::size_t count) {
  const auto* const values = reinterpret_cast<const Value*>(bytes);
  bytes += count * sizeof(Value);
  return {values, count};
}

class CellWorker final : public BlockWorker {
 public:
  CellWorker(const Bytes& setup, const WorkerContext& place, OpenCells open)
      : setup_(unpack<Setup>(setup)), blocks_(cell_lanes(place.placement)) {
    if (!setup_.address.empty()) source_ = open(setup_.address);
    if (!setup_.plan) return;
    const engine::CellProblem& problem = setup_.plan->problem;
    engine_ =
        place.placement.kind == Placement::Kind::cpu
            ? engine::make_cpu_cell_engine(problem, blocks_.size())
            : engine::make_opencl_cell_engine(problem, place.placement.device, place.kernel_shape);
    if (place.placement.is_on_trial())
      engine_ = on_trial(std::move(engine_), problem, place.placement.threads);
    scorer_.emplace(*setup_.plan, setup_.rules, setup_.origin, *engine_, blocks_.size(),
                    *place.abandon);
  }

  Bytes work(const Bytes& block, unsigned lane) override {
    if (!setup_.address.empty() && !source_) return {};
    const nulls::CellsView cells = cells_of(block, lane);
    if (!setup_.plan) {
      study::CellCleaner cleaner(setup_.rules);
      nulls::Survey survey(setup_.rules.stand_ins.size());
      survey.add(cells, cleaner, setup_.origin);
      return pack(survey);
    }
    const std::size_t values = nulls::layers_of(*setup_.plan) * cells.cells() * setup_.plan->sets();
    Bytes answer(sizeof(nulls::Seen) + values * sizeof(float));
    auto* const results = reinterpret_cast<float*>(&answer[sizeof(nulls::Seen)]);
    const nulls::Seen seen = scorer_->score(cells, lane, {results, values});
    std::memcpy(answer.data(), &seen, sizeof seen);
    scored_ += cells.cells();
    return answer;
  }

  /// One for each control in each cell.
  [[nodiscard]] u64 permutations() const override {
    return setup_.plan ? scored_ * setup_.plan->controls : 0;
  }
  [[nodiscard]] engine::DeviceTimes times() const override {
    return engine_ ? engine_->times() : engine::DeviceTimes();
  }

 private:
  nulls::CellsView cells_of(const Bytes& block, unsigned lane) {
    const std::uint8_t* bytes = block.data();
    const Request request = take<Request>(bytes, 1).front();
    if (request.offsets == 0) {
      source_->read(request.first, request.count, blocks_[lane]);
      return nulls::view_of(request.first, blocks_[lane]);
    }
    nulls::CellsView cells;
    cells.first = request.first;
    cells.offsets = take<u64>(bytes, request.offsets);
    cells.doubles = take<double>(bytes, request.doubles);
    cells.singles = take<float>(bytes, request.singles);
    cells.features = take<i32>(bytes, request.doubles + request.singles);
    return cells;
  }

  Setup setup_;
  std::unique_ptr<RowSource> source_;
  std::vector<RowBlock> blocks_;  ///< One for each lane.
  std::unique_ptr<engine::CellEngine> engine_;
  std::optional<nulls::CellScorer> scorer_;
  std::atomic<u64> scored_ = 0;
};

}  // namespace

Bytes cell_setup(const study::CellStudy& study, const nulls::CellPlan* plan, const Bytes& address) {
  return pack(Setup{study.origin, study.rules,
                    plan != nullptr ? std::optional(*plan) : std::nullopt, address});
}

Bytes cell_request(u64 first, u64 count, const RowBlock* cells) {
  const RowBlock none = {{}, {}, {}, {}};
  const auto& [offsets, columns, singles, doubles] = cells != nullptr ? *cells : none;
  const Request request = {first, count, offsets.size(), doubles.size(), singles.size()};
  Bytes bytes(sizeof request);
  std::memcpy(bytes.data(), &request, sizeof request);
  bytes.reserve(sizeof request + sizeof(u64) * (offsets.size() + doubles.size()) +
                sizeof(u32) * (singles.size() + columns.size()));
  append<u64>(bytes, offsets);
  append<double>(bytes, doubles);
  append<float>(bytes, singles);
  append<i32>(bytes, columns);
  return bytes;
}

nulls::Survey survey_in(const Bytes& answer) { return unpack<nulls::Survey>(answer); }

ScoredCells scores_in(const Bytes& answer) {
  const std::uint8_t* bytes = answer.data();
  const nulls::Seen seen = take<nulls::Seen>(bytes, 1).front();
  return {seen, take<float>(bytes, (answer.size() - sizeof seen) / sizeof(float))};
}

unsigned cell_lanes(const Placement& placement) {
  return placement.kind == Placement::Kind::cpu
             ? placement.threads
             : std::clamp(placement.threads, 2U, most_device_lanes);
}

std::unique_ptr<BlockWorker> make_cell_worker(const Bytes& setup, const WorkerContext& place,
                                              OpenCells open) {
  return std::make_unique<CellWorker>(setup, place, open);
}

}  // namespace permsea::analysis

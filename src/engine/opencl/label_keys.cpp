// Launches kernels/label_keys.cl.

#include "engine/opencl/scorer.hpp"

namespace permsea::engine {
namespace {

constexpr const char* label_keys_source =
#include "embedded/label_keys.cl.inc"
    ;

using DrawLabels = Kernel<void(
    u64 seed, u64 first, u32 count, u32 exhaustive, Buffer<double> labels,
    Buffer<u32> first_arrangement, Buffer<u32> block_offsets, Buffer<u64> block_counts, u32 blocks,
    Buffer<u32> arrangements, Buffer<u32> holders, Buffer<double> labelings, Buffer<u32> classes)>;
using ComputeKeys = Kernel<void(u32 count, u32 genes, u32 samples, Buffer<double> values,
                                Buffer<double> totals, double complete_second, double complete_y,
                                double key_scale, Buffer<double> labels, Buffer<u32> holders,
                                Buffer<double> labelings, Buffer<u32> classes, Buffer<u32> keys)>;

// An item of compute_keys takes this many permutations and genes.
constexpr u32 item_permutations = 8;
constexpr u32 genes_of_an_item = 2;
constexpr u32 key_group = 128;

class LabelKeys final : public DeviceKeys {
 public:
  LabelKeys(Session& session, const Shape& shape, const Experiment& experiment)
      : session_(session),
        experiment_(experiment),
        drawing_group_(shape.solo != 0 ? 1 : warp),
        matrix_units_(shape.matrix_units != 0 && u32(experiment.metric) < PEARSON),
        program_(session.build(label_keys_source, {{"SOLO", shape.solo},
                                                   {"MATRIX_UNITS", matrix_units_},
                                                   {"METRIC", u32(experiment.metric)},
                                                   {"MISSING", experiment.has_missing}})),
        values_(session.upload("expression values", experiment.values)),
        totals_(session.upload("gene totals", experiment.totals)),
        labels_(session.upload("labels", experiment.labels)),
        first_arrangement_(session.upload("first labeling", experiment.first_arrangement)),
        block_offsets_(session.upload("block offsets", experiment.block_offsets)),
        block_counts_(session.upload("block counts", experiment.block_counts)) {}

  [[nodiscard]] u64 bytes_per_permutation() const override {
    const u64 genes = values_.size / labels_.size;
    return genes * sizeof(u32) + labels_.size * (2 * sizeof(u32) + sizeof(double));
  }

  Buffer<u32> launch(const Problem& problem, Range range) override {
    const Experiment& e = experiment_;
    const u64 count = round_up(range.size(), matrix_units_ ? warp : item_permutations);
    const auto arrangements = session_.reserve<u32>("arrangements", count * e.samples());
    const auto holders = session_.reserve<u32>("label holders", count * e.samples());
    const auto labelings =
        session_.reserve<double>("labelings", matrix_units_ ? 0 : count * e.samples());
    const auto classes = session_.reserve<u32>("classes", count * ceil_div(e.samples(), 32));
    auto keys = session_.reserve<u32>("sort keys", count * problem.genes);
    session_.launch(DrawLabels{program_, "draw_labels"},
                    line_of(ceil_div(count, drawing_group_), drawing_group_), problem.seed,
                    range.begin, count, problem.exhaustive, labels_, first_arrangement_,
                    block_offsets_, block_counts_, e.blocks(), arrangements, holders, labelings,
                    classes);

    const Grid grid =
        matrix_units_
            ? Grid{{ceil_div(count, key_group), ceil_div(problem.genes, TILE)}, {key_group, 1}}
            : Grid{{count / item_permutations,
                    ceil_div(problem.genes, genes_of_an_item * key_group)},
                   {1, key_group}};
    session_.launch(ComputeKeys{program_, "compute_keys"}, grid, count, problem.genes, e.samples(),
                    values_, totals_, e.complete.second, e.complete.y, e.key_scale, labels_,
                    holders, labelings, classes, keys);
    return keys;
  }

 private:
  Session& session_;
  const Experiment& experiment_;
  u32 drawing_group_;
  bool matrix_units_;
  Program program_;
  Buffer<double> values_, totals_, labels_;
  Buffer<u32> first_arrangement_, block_offsets_;
  Buffer<u64> block_counts_;
};

}  // namespace

std::unique_ptr<DeviceKeys> make_label_keys(Session& session, const Shape& shape,
                                            const Experiment& experiment) {
  return std::make_unique<LabelKeys>(session, shape, experiment);
}

}  // namespace permsea::engine

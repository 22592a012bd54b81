// Launches kernels/rotation_keys.cl.

#include "engine/opencl/scorer.hpp"

namespace permsea::engine {
namespace {

constexpr const char* rotation_keys_source =
#include "embedded/rotation_keys.cl.inc"
    ;

using DrawRotations =
    Kernel<void(u64 seed, u64 first, u32 count, u32 dimensions, Buffer<float> unit_vectors)>;
using DrawDonors = Kernel<void(u64 seed, u64 first, u32 genes, u32 span, Buffer<u32> donors)>;
using RotateGenes = Kernel<void(u32 genes, u32 dimensions, Buffer<u32> donors,
                                Buffer<float> coordinates, float inverse_df, Buffer<float> excess,
                                Buffer<float> unit_vectors, Buffer<u32> keys)>;

constexpr u32 item_rotations = 8;  ///< That an item of rotate_genes takes.
constexpr u32 group_panels = 4;

class RotationKeys final : public DeviceKeys {
 public:
  RotationKeys(Session& session, const Shape& shape, const Rotations& rotations)
      : session_(session),
        rotations_(rotations),
        drawing_group_(shape.solo != 0 ? 1 : warp),
        program_(session.build(rotation_keys_source, {{"SOLO", shape.solo},
                                                      {"ITEM_ROTATIONS", item_rotations},
                                                      {"JOINT", rotations.joint_effects > 0},
                                                      {"EFFECTS", rotations.effects()}})),
        coordinates_(session.upload("gene coordinates", rotations.coordinates)),
        excess_(session.upload("excess", rotations.excess)) {}

  [[nodiscard]] u64 bytes_per_permutation() const override {
    return (excess_.size + excess_.size / STRIP + 4) * sizeof(u32) +
           u64{rotations_.effects()} * rotations_.dimensions * sizeof(float);
  }

  Buffer<u32> launch(const Problem& problem, Range range) override {
    const u64 count = round_up(range.size(), item_rotations);
    const u32 dimensions = rotations_.dimensions;
    const auto unit_vectors =
        session_.reserve<float>("rotations", count * rotations_.effects() * dimensions);
    auto keys = session_.reserve<u32>("sort keys", count * problem.genes);
    session_.launch(DrawRotations{program_, "draw_rotations"},
                    line_of(ceil_div(count, drawing_group_), drawing_group_), problem.seed,
                    range.begin, count, dimensions, unit_vectors);
    const Grid grid = {
        .groups = {count / item_rotations, ceil_div(problem.genes, group_panels * PANEL)},
        .items = {1, group_panels * STRIP}};
    const u32 panels = ceil_div(problem.genes, PANEL);
    const auto donors = session_.reserve<u32>("donors", count * panels * 4);
    session_.launch(DrawDonors{program_, "draw_donors"},
                    {.groups = {count, ceil_div(panels, group_panels * STRIP)},
                     .items = {1, group_panels * STRIP}},
                    problem.seed, range.begin, problem.genes, rotations_.donors, donors);
    session_.launch(RotateGenes{program_, "rotate_genes"}, grid, problem.genes, dimensions, donors,
                    coordinates_, rotations_.inverse_df, excess_, unit_vectors, keys);
    return keys;
  }

 private:
  Session& session_;
  const Rotations& rotations_;
  u32 drawing_group_;
  Program program_;
  Buffer<float> coordinates_, excess_;
};

}  // namespace

std::unique_ptr<DeviceKeys> make_rotation_keys(Session& session, const Shape& shape,
                                               const Rotations& rotations) {
  return std::make_unique<RotationKeys>(session, shape, rotations);
}

}  // namespace permsea::engine

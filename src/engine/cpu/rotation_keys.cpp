// Every gene's sort key under rotations, with SIMD lanes across the genes of a strip.

#include <vector>

#include "core/require.hpp"
#include "engine/cpu/scorer.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/cpu/rotation_keys.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace permsea::engine::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::CappedTag<float, STRIP / 2>;
using Vector = hn::Vec<Floats>;
constexpr Floats floats;
constexpr u32 lanes = hn::MaxLanes(floats);

/// Rotations that are applied at once. With two vectors of genes, their sums fill eight registers.
constexpr u32 together = 4;

class RotationKeys final : public CpuKeys {
 public:
  explicit RotationKeys(const Rotations& rotations)
      : rotations_(rotations),
        unit_vectors_(std::size_t{rotations.effects()} * rotations.dimensions * batch) {}

  void write(const Problem& problem, Range range, u32* keys, std::size_t stride) override {
    PERMSEA_REQUIRE(range.size() <= batch);
    const u32 dimensions = rotations_.dimensions;
    for (u32 i = 0; i < range.size(); ++i)
      draw_rotation(problem.seed, range.begin + i, rotations_.effects(), dimensions,
                    &unit_vectors_[i], batch);
    for (std::size_t first = 0; first < problem.genes; first += PANEL) {
      alignas(64) float effects[batch][PANEL];
      alignas(64) float others[batch][PANEL];
      for (u32 effect = 0; effect < rotations_.effects(); ++effect) {
        for (u32 i = 0; i < range.size() && rotations_.joint_effects > 0; ++i) {
          for (u32 g = 0; g < PANEL; ++g)
            others[i][g] = effect == 0 ? 0 : others[i][g] + effects[i][g] * effects[i][g];
        }
        const float* vectors = &unit_vectors_[std::size_t{effect} * dimensions * batch];
        for (u32 strip = 0; strip < PANEL; strip += STRIP) {
          const float* coordinates = &rotations_.coordinates[(first + strip) * dimensions];
          for (u32 i = 0; i < range.size(); i += together)
            rotate_strip(coordinates, vectors + i, effects + i, strip);
        }
      }
      const auto key_with = rotations_.joint_effects > 0 ? &RotationKeys::key_panel<true>
                                                         : &RotationKeys::key_panel<false>;
      for (u32 i = 0; i < range.size(); ++i)
        (this->*key_with)(problem, range.begin + i, first / PANEL, effects[i], others[i],
                          keys + i * stride + first);
    }
  }

 private:
  /// Fills a strip of effects[i], from `start` on, for each of `together` rotations.
  void rotate_strip(const float* coordinates, const float* unit_vectors, float (*effects)[PANEL],
                    u32 start) const {
    for (u32 place = 0; place < STRIP; place += 2 * lanes) {
      Vector low[together];
      Vector high[together];
      for (u32 i = 0; i < together; ++i) low[i] = high[i] = hn::Zero(floats);
      for (std::size_t d = 0; d < rotations_.dimensions; ++d) {
        const Vector low_genes = hn::LoadU(floats, coordinates + d * STRIP + place);
        const Vector high_genes = hn::LoadU(floats, coordinates + d * STRIP + place + lanes);
#pragma GCC unroll 4
        for (u32 i = 0; i < together; ++i) {
          const Vector factor = hn::Set(floats, unit_vectors[d * batch + i]);
          low[i] += factor * low_genes;
          high[i] += factor * high_genes;
        }
      }
      for (u32 i = 0; i < together; ++i) {
        hn::Store(low[i], floats, effects[i] + start + place);
        hn::Store(high[i], floats, effects[i] + start + place + lanes);
      }
    }
  }

  /// Each step is a loop of its own. In one long chain, each operation would wait for the last.
  template <bool is_joint>
  void key_panel(const Problem& problem, u64 rotation, u32 panel, const float* effects,
                 const float* others, u32* HWY_RESTRICT keys) const {
    const float inverse_df = rotations_.inverse_df;
    alignas(64) float variances[PANEL];
    for (std::size_t i = 0; i < PANEL; ++i) {
      const float square = effects[i] * effects[i];
      variances[i] = variance_left(is_joint ? square + others[i] : square, inverse_df);
    }
    alignas(64) float factors[PANEL];
    for (std::size_t i = 0; i < PANEL; ++i) factors[i] = inverse_root(variances[i]);

    const u32 span = rotations_.donors;
    const float* const nearby = &rotations_.excess[first_donor(panel, span, problem.genes)];
    const RandomBlock words = donor_words(problem.seed, rotation, panel);
    for (std::size_t strip = 0; strip < 4; ++strip) {
      const float* const excess = nearby + donor_of(words.word[strip], span);
      for (std::size_t g = 0, i = strip * STRIP; g < STRIP; ++g, ++i) {
        keys[i] = is_joint ? key_of_joint(effects[i], others[i], factors[i], excess[g])
                           : key_of_rotated(effects[i], factors[i], excess[g]);
      }
    }
  }

  const Rotations& rotations_;
  std::vector<float> unit_vectors_;  ///< [effect][dimension][rotation of the batch]
};

}  // namespace

CpuKeys* new_rotation_keys(const Rotations& rotations) { return new RotationKeys(rotations); }

}  // namespace permsea::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace permsea::engine {

HWY_EXPORT(new_rotation_keys);

std::unique_ptr<CpuKeys> make_rotation_keys(const Rotations& rotations) {
  return std::unique_ptr<CpuKeys>(HWY_DYNAMIC_DISPATCH(new_rotation_keys)(rotations));
}

}  // namespace permsea::engine
#endif

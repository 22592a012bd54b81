// Ranks the genes of each permutation by their keys, on a GPU.
#pragma once

#include <vector>

#include "engine/inputs.hpp"
#include "engine/opencl/session.hpp"
#include "engine/opencl/shape.hpp"

namespace permsea::engine {

/// How positions are stored, for the kernels that write and read them.
struct PositionFormat {
  static constexpr u32 padding = 64;  ///< Genes after the last, with which score_sets fills items.

  PositionFormat(const Shape& shape, u32 genes, bool has_mirrored);

  /// The values that a list of so many `genes` has room for, as in kernels/positions.h.
  [[nodiscard]] static u32 room_for(u32 genes) { return round_up(genes + padding, padding); }

  /// A kernel's own `defines`, and those of the format.
  [[nodiscard]] std::vector<Define> with(std::vector<Define> defines) const;

  u32 mirrored;  ///< 1 if the padding is followed by every gene's mirrored position.
  u32 pack;      ///< Positions to a word of 32 bits.
  u32 scale;     ///< 4 if positions fit as byte offsets into the weights, otherwise 1.
};

class Ranking {
 public:
  struct Lists {
    Buffer<u16> positions;  ///< They are 16 or 32 bits wide, so the host knows them only as halves.
    Buffer<u32> weights;    ///< Empty if the sets have fixed weights.
  };

  /// It must outlive neither `session` nor `sets`.
  Ranking(Session& session, const Shape& shape, PositionFormat format, u32 genes,
          const FixedSets& sets);

  [[nodiscard]] u64 bytes_per_permutation() const;

  /// Queues the kernels for `count` permutations. They overwrite `keys`.
  [[nodiscard]] Lists launch(const Buffer<u32>& keys, u64 count);

 private:
  [[nodiscard]] u32 capacity() const;
  [[nodiscard]] u64 plan_words() const;
  [[nodiscard]] u64 count_words() const;
  [[nodiscard]] u64 position_halves() const;
  [[nodiscard]] u64 weight_words() const;

  Session& session_;
  const FixedSets& sets_;
  PositionFormat format_;
  u32 genes_;
  u32 group_;
  u32 spans_ = 0;
  u32 pieces_ = 0;
  Program dealing_, ranking_;
};

}  // namespace permsea::engine

// What the procedure in analysis/ needs to know of a null hypothesis.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "core/contrast_state.hpp"
#include "core/notices.hpp"
#include "core/observed.hpp"
#include "core/require.hpp"
#include "core/study.hpp"
#include "engine/engine.hpp"

namespace permsea::nulls {

/// One contrast, ready to be counted.
struct Prepared {
  Problem problem;
  Observed observed;  ///< Its result says how many permutations there are to do.
  u64 pilot = 0;      ///< Permutations that fix the scales of joint counts first; 0 for no pilot.
  /// The caller keeps only the rows of significant sets, so the others may have NaN for FDR and
  /// FWER.
  bool significant_only = false;
  /// Each of the study's sets' collection, if p-values are adjusted within those.
  std::span<const std::string> collections = {};
  /// Sets that are in doubt after the permutations go on: see nulls/common/sequential.hpp.
  bool is_sequential = false;
  std::vector<Extremes> further = {};  ///< By null row, once they have.
  bool uses_signs = false;             ///< Some members count against their sets.
};

struct TailTask {
  const Problem* problem = nullptr;
  TailQuery query;  ///< Its score is not zero.
};

/// Holds no state, so any thread may use it.
class Null {
 public:
  virtual ~Null() = default;

  /// As Options::null spells it.
  [[nodiscard]] virtual std::string_view name() const = 0;
  [[nodiscard]] virtual bool serves(Mode mode) const = 0;
  [[nodiscard]] virtual bool shuffles_labels() const { return false; }

  /// Whether it estimates tails, through tails_to_refine().
  [[nodiscard]] virtual bool estimates_tails() const { return false; }
  /// Says, once a run, what a reader of its p-values must know.
  virtual void state_assumptions(const Study& /*study*/, const Options& /*options*/,
                                 Notices& /*notices*/) const {}

  /// The problem has no joint cuts yet. Depends on no other contrast of the study.
  [[nodiscard]] virtual Prepared prepare(const Study& study, u32 contrast, const Options& options,
                                         unsigned threads, Notices& notices) const = 0;

  /// A problem of this null as bytes for another rank, and back.
  [[nodiscard]] virtual std::vector<std::uint8_t> pack(const Problem& problem) const = 0;
  [[nodiscard]] virtual Problem unpack(std::span<const std::uint8_t> bytes) const = 0;

  /// The problem of only these ascending rows. Required of a null whose contrasts are sequential.
  [[nodiscard]] virtual Problem narrowed(const Problem& problem, std::span<const u32> rows) const {
    PERMSEA_REQUIRE(rows.size() == problem.rows());
    return problem;
  }

  /// The tails that counting gives with more error than `precision` allows, ascending and distinct.
  /// None, unless the null can do better than counting.
  [[nodiscard]] virtual std::vector<TailQuery> tails_to_refine(const Prepared& /*contrast*/,
                                                               const Tally& /*tally*/,
                                                               double /*precision*/) const {
    return {};
  }

  /// One estimate for each task, which depends on that task alone.
  [[nodiscard]] virtual std::vector<TailEstimate> estimate_tails(engine::Engine& /*engine*/,
                                                                 std::span<const TailTask> tasks,
                                                                 double /*precision*/,
                                                                 unsigned /*threads*/) const {
    PERMSEA_REQUIRE(tasks.empty());
    return {};
  }

  /// `estimates` answer tails_to_refine() in its order, or are empty for counted p-values only.
  [[nodiscard]] virtual ContrastResult summarise(const Study& study, Prepared contrast, Tally tally,
                                                 std::span<const TailEstimate> estimates,
                                                 Notices& notices) const = 0;
};

/// Those that serve `mode`, the usual one first.
[[nodiscard]] std::vector<const Null*> nulls_for(Mode mode);

/// The usual one if `name` is empty. Throws InputError if none of that name serves `mode`.
[[nodiscard]] const Null& null_named(std::string_view name, Mode mode);

/// How many to give estimate_tails() for so many threads or queues: enough to fill a GPU, and few
/// enough to stop promptly. A finer precision than the default takes longer for each.
[[nodiscard]] inline u64 tails_at_once(double precision, unsigned threads) {
  constexpr double for_each_thread = 48;
  return u64(larger(smaller(4 * precision * precision, 1) * for_each_thread, 1)) * threads;
}

}  // namespace permsea::nulls

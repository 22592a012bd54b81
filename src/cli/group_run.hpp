// Takes a group of contrasts through its stages on all ranks: pilot, permutations, refinement.
#pragma once

#include <functional>

#include "cli/console.hpp"
#include "cli/contrast_state.hpp"
#include "cli/invocation.hpp"
#include "cluster/crew.hpp"
#include "nulls/null.hpp"

namespace permsea::cli {

/// On ranks other than 0 the contrasts hold their problems only, and the states their tallies.
struct Group {
  const nulls::Null* null = nullptr;
  std::vector<nulls::Prepared> contrasts;
  std::vector<ContrastState> states;
  double permutations_before = 0;  ///< In earlier groups, for the progress line,
  double permutations_in_all = 0;  ///< and in the whole run.
  bool alone = true;
  std::function<void()> save;  ///< Writes the states as a checkpoint.
};

class GroupRunner {
 public:
  GroupRunner(cluster::World& world, cluster::Crew& crew, const Invocation& invocation,
              Console& console);

  /// Collective. Does all that is left of the group, and saves it. Afterwards rank 0's states hold
  /// the whole tallies, and exactly the estimates that nulls::summarise() wants.
  ///
  /// Throws AgreedError, after saving, if the run is told to stop or has no device left.
  void complete(Group& group);

 private:
  /// One kind of work to deal out.
  struct Stagework {
    cluster::Task task;
    std::function<void()> collect;  ///< Collective: brings what is done into rank 0's states.
    std::function<void(double)> progress;  ///< Gets the number of things left.
  };
  enum class Next { round, checkpoint, stop, finish };

  void run_pilot(Group& group);
  std::vector<analysis::Piece> count(Group& group, std::vector<analysis::Piece> work, bool pilot);
  void refine(Group& group);
  void run_rounds(Group& group, analysis::Dealer& dealer, analysis::Speeds& speeds,
                  const Stagework& work);
  [[nodiscard]] double time_left() const;

  cluster::World& world_;
  cluster::Crew& crew_;
  const Invocation& invocation_;
  Console& console_;
  analysis::Speeds counting_speeds_;
  analysis::Speeds refining_speeds_;
  double round_seconds_ = 0;
  double last_saved_ = now();
  bool unsaved_ = false;
};

}  // namespace permsea::cli

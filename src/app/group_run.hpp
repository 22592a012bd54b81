// Takes a group of contrasts through its stages on all ranks: pilot, permutations, refinement.
#pragma once

#include <functional>

#include "app/console.hpp"
#include "app/contrast_state.hpp"
#include "app/invocation.hpp"
#include "cluster/crew.hpp"
#include "study/prepare.hpp"

namespace permsea::app {

/// On ranks other than 0 the contrasts hold their problems only, and the states their tallies.
struct Group {
  std::vector<study::Prepared> contrasts;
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
  /// the whole tallies, and exactly the estimates that stats::summarise() wants.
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
  std::vector<cluster::Piece> count(Group& group, std::vector<cluster::Piece> work, bool pilot);
  void refine(Group& group);
  void run_rounds(Group& group, cluster::Dealer& dealer, cluster::Speeds& speeds,
                  const Stagework& work);
  [[nodiscard]] double time_left() const;

  cluster::World& world_;
  cluster::Crew& crew_;
  const Invocation& invocation_;
  Console& console_;
  cluster::Speeds counting_speeds_;
  cluster::Speeds refining_speeds_;
  double round_seconds_ = 0;
  double last_saved_ = now();
  bool unsaved_ = false;
};

}  // namespace permsea::app

#include "nulls/gene_sets/tails/tails.hpp"

#include <map>
#include <utility>

#include "core/parallel.hpp"
#include "nulls/gene_sets/stages.hpp"
#include "nulls/gene_sets/tails/bounded_sampler.hpp"
#include "nulls/gene_sets/tails/enumeration.hpp"
#include "nulls/gene_sets/tails/lattice.hpp"
#include "nulls/gene_sets/tails/quick_sampler.hpp"

namespace permsea::nulls {
namespace {

/// Places in the list of tasks.
using Indices = std::vector<std::size_t>;

/// Each method takes some of the tasks, and fills in their estimates.
class Estimator {
 public:
  Estimator(std::span<const TailTask> tasks, double precision, unsigned threads)
      : tasks_(tasks), precision_(precision), threads_(threads), estimates_(tasks.size()) {}

  void count_lattice_paths(const Indices& chosen) {
    std::map<std::pair<u32, u32>, Indices> by_shape;
    for (const std::size_t i : chosen)
      by_shape[{tasks_[i].problem->genes, tasks_[i].query.size}].push_back(i);
    parallel_for(by_shape.size(), threads_, [&](std::size_t index, unsigned) {
      const auto& [shape, members] = *std::next(by_shape.begin(), index);
      Lattice lattice(shape.first, shape.second);
      for (const std::size_t i : members)
        estimates_[i] = lattice.tail(tasks_[i].query.score, tasks_[i].problem->alternative);
    });
  }

  void enumerate(const Indices& chosen) {
    std::map<std::pair<const Problem*, u32>, Indices> by_null_row;
    for (const std::size_t i : chosen)
      by_null_row[{tasks_[i].problem, tasks_[i].query.size}].push_back(i);
    parallel_for(by_null_row.size(), threads_, [&](std::size_t index, unsigned) {
      const auto& [row, members] = *std::next(by_null_row.begin(), index);
      std::vector<i32> scores;
      for (const std::size_t i : members) scores.push_back(tasks_[i].query.score);
      store(members, enumerate_tails(list_of(*row.first).weights, row.second,
                                     row.first->alternative, scores));
    });
  }

  /// Returns the tasks on which it failed.
  Indices sample_on(engine::Engine& engine, const Indices& chosen) {
    std::vector<TailTask> tasks;
    for (const std::size_t i : chosen) tasks.push_back(tasks_[i]);
    store(chosen, sample_quickly(engine, tasks, precision_, threads_));
    Indices failed = chosen;
    std::erase_if(failed,
                  [&](std::size_t i) { return estimates_[i].kind != TailEstimate::Kind::failed; });
    return failed;
  }

  void sample_on_host(const Indices& chosen) {
    parallel_for(chosen.size(), threads_, [&](std::size_t index, unsigned) {
      const auto& [problem, query] = tasks_[chosen[index]];
      const WeightProfile list(list_of(*problem).weights, query.score < 0);
      estimates_[chosen[index]] =
          sample_with_bounds(list, query, problem->alternative, problem->seed, precision_);
    });
  }

  [[nodiscard]] const std::vector<TailEstimate>& estimates() const { return estimates_; }

 private:
  void store(const Indices& chosen, const std::vector<TailEstimate>& found) {
    for (std::size_t i = 0; i < chosen.size(); ++i) estimates_[chosen[i]] = found[i];
  }

  std::span<const TailTask> tasks_;
  double precision_;
  unsigned threads_;
  std::vector<TailEstimate> estimates_;
};

TailMethod method_given(const TailTask& task, bool even_weights) {
  const u32 genes = task.problem->genes;
  if (list_of(*task.problem).unweighted) return TailMethod::lattice;
  if (can_enumerate(genes, task.query.size)) return TailMethod::enumeration;
  return is_ordinary_query(genes, task.query) && even_weights ? TailMethod::quick
                                                              : TailMethod::bounded;
}

}  // namespace

TailMethod method_for(const TailTask& task) {
  return method_given(task, has_even_weights(list_of(*task.problem).weights));
}

std::vector<TailEstimate> estimate_tails(engine::Engine& engine, std::span<const TailTask> tasks,
                                         double precision, unsigned threads) {
  std::map<TailMethod, Indices> chosen;
  bool even_weights = false;
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    if (i == 0 || tasks[i].problem != tasks[i - 1].problem)
      even_weights = has_even_weights(list_of(*tasks[i].problem).weights);
    chosen[method_given(tasks[i], even_weights)].push_back(i);
  }

  Estimator estimator(tasks, precision, threads);
  estimator.count_lattice_paths(chosen[TailMethod::lattice]);
  estimator.enumerate(chosen[TailMethod::enumeration]);
  for (const std::size_t failed : estimator.sample_on(engine, chosen[TailMethod::quick]))
    chosen[TailMethod::bounded].push_back(failed);
  estimator.sample_on_host(chosen[TailMethod::bounded]);
  return estimator.estimates();
}

}  // namespace permsea::nulls

// Refined p-values beside the truth, over generated lists of every kind.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "nulls/gene_sets/tails/tails.hpp"
#include "truth.hpp"

namespace sweep {

using namespace permsea;

struct Effort {
  u32 longest_list = 0;
  double steps = 0;     ///< Genes drawn for one list's count. Exact truths take as long, at most.
  u64 least_count = 0;  ///< A counted truth rests on at least this many sets.
  u32 queries = 0;      ///< For each list.
};

/// One list, one size of set, and the truth at some scores that sets of that size have.
struct Trial {
  Problem problem;
  std::vector<std::string> strata;
  std::vector<truth::Tail> tails;
  bool is_enumerated =
      false;  ///< Only then is an exact estimate, which is given its sign, checked.
};

struct Outcome {
  u32 trial = 0;
  std::vector<std::string> strata;
  truth::Tail tail;
  TailEstimate estimate;
};

/// A function of its arguments alone.
Trial make_trial(u32 number, const Effort& effort);

/// Trials `first` to `first + count - 1`, each query with a seed of its own.
std::vector<Outcome> run(u32 first, u32 count, const Effort& effort, unsigned threads);

/// Of sampled estimates. One that was given up counts as neither within two errors nor beyond four.
struct Stratum {
  u32 estimates = 0;
  u32 within_two = 0;
  u32 beyond_four = 0;
  u32 given_up = 0;
  double sum_of_ratios = 0;  ///< To the truth.
};

struct Summary {
  std::map<std::string, Stratum> sampled;  ///< "all" among them.
  u32 exact = 0;
  double worst_exact = 0;  ///< The largest difference in log p.
};

Summary summarise(const std::vector<Outcome>& outcomes);

/// In Markdown.
std::string table_of(const Summary& summary);

}  // namespace sweep

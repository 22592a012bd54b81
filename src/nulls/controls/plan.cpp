#include "nulls/controls/plan.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/parallel.hpp"

namespace permsea::nulls {
namespace {

constexpr u32 for_controls = 13;  ///< The purpose of their random streams; see random.h.
constexpr u32 ucell_max_rank = 1500;
constexpr double ssgsea_weight = 0.25;
/// So that ssGSEA's sums, with LEVEL_BITS added, fit in 64 bits.
constexpr u32 most_members = 8000;
constexpr u32 fewest_in_a_bin = 50;

ScoreMethod usual_method(const RowSource& cells, const ScoreOptions& options, Notices& notices) {
  constexpr std::size_t most_bulk_samples = 2000;
  constexpr std::size_t at_once = 64;

  if (options.max_rank) return ScoreMethod::ucell;
  const RowSource::Extent extent = cells.extent();
  const double least = least_shown_in_bulk(extent.columns);
  if (double(extent.stored) < least * double(extent.rows)) return ScoreMethod::ucell;
  const std::size_t sampled = extent.rows > most_bulk_samples ? 4 * at_once : extent.rows;
  double detected = 0;
  RowBlock block;
  for (std::size_t first = 0; first < sampled; first += at_once) {
    cells.read(first, std::min(at_once, sampled - first), block);
    detected += double(block.columns.size() - std::ranges::count(block.singles, 0) -
                       std::ranges::count(block.doubles, 0));
  }
  if (detected < least * double(sampled)) return ScoreMethod::ucell;
  notices.note("bulk-samples", {},
               fmt::format("the samples show {} each, as bulk samples do, so ssGSEA scores them; "
                           "`method` chooses another",
                           counted(std::size_t(detected) / sampled, "gene")));
  return ScoreMethod::ssgsea;
}

u32 max_rank_for(const ScoreOptions& options, u32 genes) {
  if (options.method == ScoreMethod::ssgsea) return 0;
  if (options.method == ScoreMethod::ucell)
    return options.max_rank.value_or(std::min(ucell_max_rank, genes));
  if (options.max_rank > genes) {
    throw InputError(
        fmt::format("`max_rank={}` is more than the {}", *options.max_rank, counted(genes, "gene")),
        "Lower it, or leave it out for the top 5 %.");
  }
  return options.max_rank.value_or(std::max(ceil_div(genes, 20), 2U));
}

/// The sum of weights, or for ssGSEA of the misses' doubled ranks, that has a level of 1.
u64 whole_for(const CellPlan& plan, u64 size) {
  if (plan.method == ScoreMethod::ssgsea)
    return 2 * u64{plan.problem.genes} * (plan.problem.genes - size);
  const u64 ranks = std::min<u64>(size, plan.max_rank);
  const u64 best = ranks * plan.max_rank - ranks * (ranks + 1) / 2;
  return best * (plan.method == ScoreMethod::ucell ? 2 : plan.aucell_step());
}

void require_fit(const study::SignedSet& set, const CellPlan& plan) {
  const std::size_t size = std::max(set.up.size(), set.down.size());
  if (size > most_members) {
    throw InputError(fmt::format("set {} has {}, more than the limit of {}", set.name,
                                 counted(size, "gene"), with_commas(most_members)),
                     "Lower `max_size`.");
  }
  if (plan.method == ScoreMethod::ucell && size > plan.max_rank) {
    throw InputError(fmt::format("set {} has {}, but UCell counts only {}", set.name,
                                 counted(size, "gene"), counted(plan.max_rank, "rank")),
                     "Raise `max_rank`, or lower `max_size`.");
  }
}

void warn_of_idle_options(const ScoreOptions& options, Notices& notices) {
  const auto idle = [&](bool is_idle, const char* option, const char* reason) {
    if (is_idle)
      notices.warn("no-effect", {}, fmt::format("`{}` has no effect, as {}", option, reason));
  };
  const bool is_ssgsea = options.method == ScoreMethod::ssgsea;
  idle(options.max_rank && is_ssgsea, "max_rank", "ssGSEA uses every rank");
  idle(options.weight && !is_ssgsea, "weight", "only ssGSEA has an exponent");
  if (options.permutations > 0) return;
  const ScoreOptions initial;
  const char* const no_controls = "`permutations=0` draws no controls";
  idle(options.bins != initial.bins, "bins", no_controls);
  idle(options.seed != initial.seed, "seed", no_controls);
  idle(options.alternative != initial.alternative, "alternative", no_controls);
}

void warn_of_only_down(const study::CellStudy& study, Notices& notices) {
  std::vector<std::string> names;
  for (const study::SignedSet& set : study.sets) {
    if (set.up.empty()) names.push_back(set.name);
  }
  if (names.empty()) return;
  notices.warn("only-down-members", {},
               fmt::format("UCell is never below 0, so it is 0 in every cell for {} with no up "
                           "member: {}. Use z, or another `method`",
                           counted(names.size(), "set"), examples(names)));
}

void warn_of_few_genes(const CellPlan& plan, const ScoreOptions& options, Notices& notices) {
  const u32 genes = plan.problem.genes;
  if (plan.controls > 0 && plan.bins < options.bins) {
    notices.note("fewer-bins", {},
                 fmt::format("the {} go into {}, and not {}, so that each has enough to draw from",
                             counted(genes, "gene"), counted(plan.bins, "bin"), options.bins));
  }
  if (plan.max_rank > genes) {
    notices.warn("few-genes", {},
                 fmt::format("UCell counts {}, but there are only {}, so any gene that is detected "
                             "scores high. Lower `max_rank`",
                             counted(plan.max_rank, "rank"), counted(genes, "gene")));
  }
}

}  // namespace

CellPlan plan_cells(const study::CellStudy& study, const RowSource& cells, ScoreOptions options,
                    Notices& notices) {
  CellPlan plan;
  plan.method = options.method ? *options.method : usual_method(cells, options, notices);
  options.method = plan.method;
  engine::CellProblem& problem = plan.problem;
  const bool is_ssgsea = options.method == ScoreMethod::ssgsea;
  problem.genes = study.features.size();
  plan.alternative = options.alternative;
  plan.max_rank = max_rank_for(options, problem.genes);
  plan.exponent = is_ssgsea ? options.weight.value_or(ssgsea_weight) : 0;
  plan.bins = std::clamp(problem.genes / fewest_in_a_bin, 1U, options.bins);
  plan.seed = options.seed;
  plan.controls = options.permutations;
  problem.planes = is_ssgsea ? 3 : 1;
  problem.largest_weight = plan.method == ScoreMethod::ucell ? 2 * plan.max_rank : full_weight;

  constexpr u32 unplaced = UINT32_MAX;
  plan.place_of_feature.assign(study.rules.stand_ins.size(), unplaced);
  const auto place = [&](u32 gene) {
    u32& own = plan.place_of_feature[study.features[gene]];
    if (own == unplaced) own = problem.places++;
    return own;
  };
  const auto add_part = [&](const std::vector<u32>& genes) {
    for (const u32 gene : genes) problem.members.push_back(place(gene));
    problem.bounds.push_back(problem.members.size());
    constexpr u64 scaled_one = u64{1} << (LEVEL_BITS + SCALE_BITS);
    problem.scales.push_back(genes.empty() ? 0 : scaled_one / whole_for(plan, genes.size()));
  };
  for (const study::SignedSet& set : study.sets) {
    require_fit(set, plan);
    add_part(set.up);
    add_part(set.down);
  }
  for (const study::SignedSet& set : study.sets) {
    const bool has_both = plan.controls > 0 && !set.up.empty() && !set.down.empty();
    plan.up_alone.push_back(has_both ? problem.sets() : plan.up_alone.size());
    if (!has_both) continue;
    add_part(set.up);
    add_part({});
  }
  plan.member_places = problem.places;
  for (u32 gene = 0; gene < problem.genes && plan.controls > 0; ++gene) place(gene);
  std::ranges::replace(plan.place_of_feature, unplaced, problem.places);

  warn_of_idle_options(options, notices);
  warn_of_few_genes(plan, options, notices);
  if (plan.method == ScoreMethod::ucell) warn_of_only_down(study, notices);
  return plan;
}

void set_bins(const study::CellStudy& study, const std::vector<u32>& bins, CellPlan& plan) {
  const auto genes = study::order_by(bins.size(), [&](u32 gene) { return bins[gene]; });
  for (std::size_t i = 0; i < genes.size(); ++i) {
    plan.binned_places.push_back(plan.place_of_feature[study.features[genes[i]]]);
    if (i + 1 == genes.size() || bins[genes[i + 1]] != bins[genes[i]])
      plan.bin_ends.push_back(i + 1);
  }
}

engine::ControlBatch draw_controls(const CellPlan& plan, u64 first, unsigned threads) {
  constexpr u32 line_words = 16;
  engine::ControlBatch batch;
  batch.first = first;
  batch.count = std::min<u64>(plan.controls - first, engine::ControlBatch::most);
  if (batch.count == 0) return batch;
  // An odd number of cache lines, so that a set's members do not compete for the same ones.
  batch.stride = (ceil_div(batch.count, line_words) | 1) * line_words;
  batch.replacements.resize(std::size_t{plan.member_places} * batch.stride);

  const std::vector<u32>& places = plan.binned_places;
  parallel_for(ceil_div(batch.count, line_words), threads, [&](std::size_t line, unsigned) {
    std::vector<u32> shuffled(places.size());
    const u32 end = std::min<u32>(batch.count, (line + 1) * line_words);
    for (u32 control = line * line_words; control < end; ++control) {
      RandomStream stream = open_stream(plan.seed, for_controls, first + control);
      u32 start = 0;
      for (const u32 bin_end : plan.bin_ends) {
        for (u32 i = start; i < bin_end; ++i) {
          const u32 other = start + next_below(&stream, i - start + 1);
          shuffled[i] = shuffled[other];
          shuffled[other] = places[i];
        }
        start = bin_end;
      }
      for (std::size_t i = 0; i < places.size(); ++i) {
        if (places[i] < plan.member_places)
          batch.replacements[std::size_t{places[i]} * batch.stride + control] = shuffled[i];
      }
    }
  });
  return batch;
}

}  // namespace permsea::nulls

#include "options/request.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/require.hpp"
#include "nulls/controls/plan.hpp"
#include "nulls/null.hpp"

namespace permsea {
namespace {

using Effect = Option::Effect;

constexpr std::uint64_t most_permutations = 1'000'000'000'000'000'000;
constexpr std::uint32_t most_threads = 4096;
constexpr const char* hardware_heading = "Hardware (never changes a result)";

// `options` is Options or ScoreOptions.
void add_seed(OptionTable& table, auto& options) {
  table.count("seed", options.seed, 0, UINT64_MAX, "Seed of the random numbers");
}

void add_sizes(OptionTable& table, auto& options) {
  table.count("min-size", options.min_size, 1, UINT32_MAX, "Smallest set to take, after matching");
  table.count("max-size", options.max_size, 1, UINT32_MAX, "Largest set to take, after matching");
}

void add_alternative(OptionTable& table, auto& options, bool may_be_mixed = false) {
  table.choice<Alternative>("alternative", options.alternative,
                            std::span(alternative_names).first(may_be_mixed ? 4 : 3),
                            std::string("Which way a set must lean to get a small p-value") +
                                (may_be_mixed ? "; mixed lets its genes change either way" : ""));
  table.choice<Signs>(
      "signs", options.signs, signs_names,
      "Whether members with a negative weight, or that end in -, count against their set");
}

Option& add_adjust(OptionTable& table, Options& options) {
  return table.choice<Adjust>("adjust", options.adjust, adjust_names,
                              "Adjust p-values over all the sets, or within each file of sets");
}

void add_enrichment(OptionTable& table, Mode mode, Options& options) {
  table
      .count("permutations", options.permutations, 1, most_permutations,
             "Size of the null; 1e9 is accepted")
      .effect = Effect::none;  // A run may be extended to more.
  add_seed(table, options);
  add_sizes(table, options);
  table.number("weight", "P", options.weight, 0, 1e6,
               "Exponent on the scores; 0 is the unweighted statistic");
  add_alternative(table, options, mode == Mode::model);
  // A screen of lists stores finished rows, and no counts.
  add_adjust(table, options).effect = has_samples(mode) ? Effect::verdicts : Effect::results;
  if (mode == Mode::phenotype) {
    table
        .choice<Metric>("metric", options.metric, metric_names,
                        "What ranks the genes; a numeric phenotype takes pearson")
        .usual = metric_names.front();
    Option::Texts names;
    for (const nulls::Null* null : nulls::nulls_for(mode)) names.emplace_back(null->name());
    table
        .word("null", options.null, names,
              "labels shuffles the samples; genes ranks once and draws random gene sets")
        .usual = names.front();
  }
  table.toggle("no-refine", options.refine,
               "Count exactly --permutations, even where that is too few for a small p-value");
  if (mode == Mode::model || mode == Mode::perturb) return;
  const std::string scope = mode == Mode::phenotype ? " (with --null genes)" : "";
  table.choice<Scale>(
      "scale", options.scale, scale_names,
      "Whether the scores are t or z statistics; by default their heading tells" + scope);
  table.number("precision", "E", options.precision, 0.01, 10,
               "Standard error of log2 p at p = 1e-6" + scope);
}

void add_scoring(OptionTable& table, ScoreOptions& options) {
  table.choice<ScoreMethod>(
      "method", options.method, nulls::score_method_names,
      "How a set is scored [default: ucell for cells, ssgsea for bulk samples]");
  table
      .count("permutations", options.permutations, 0, nulls::most_controls,
             "Control sets for each set; 0 gives scores alone")
      .effect = Effect::none;
  add_seed(table, options);
  add_sizes(table, options);
  table.count("max-rank", options.max_rank, 2, nulls::most_max_rank,
              "Last rank that counts [default: 1500 for ucell, 5 % of the genes for aucell]");
  table.number("weight", "P", options.weight, 0, nulls::most_ssgsea_weight,
               "Exponent on the ranks, for ssgsea [default: 0.25]");
  table.count("bins", options.bins, 1, nulls::most_bins,
              "Bins of mean expression, within which controls are drawn");
  add_alternative(table, options);
}

void add_output(OptionTable& table, Request& request) {
  RunOptions& run = request.run;
  table.heading("Output", Effect::none);
  table.text("out", "DIR", run.out,
             "Folder for the results; the same command resumes or extends what is there");
  table.toggle("overwrite", run.overwrite,
               "Replace another analysis, or a finished one, in that folder");
  if (request.analysis == "score") {
    table.text("group", "COLUMN", run.group,
               "Also summarise the cells by this column, such as their type");
    table.text("embedding", "NAME", request.input.embedding,
               "Draw the scores on this embedding, or on the two columns X,Y; by default any UMAP, "
               "spatial coordinates or t-SNE");
  } else if (request.analysis != "overlap") {
    table
        .count("keep-null", request.options.keep_null, 0, most_permutations,
               "Also store the scores of the first N permutations")
        .effect = Effect::results;
  }
  if (request.analysis == "perturb")
    table.toggle("full", run.full,
                 "Store every row, even of over 5 million tests, where --compact is the default");
  if (request.analysis == "preranked" || request.analysis == "model" ||
      request.analysis == "perturb") {
    // It changes no number, but one form of output must not replace the other unasked.
    table
        .toggle("compact", run.compact,
                "For a screen: store matrices of ES, NES, p and padj, and full rows only for "
                "sets with padj at most 0.05")
        .effect = Effect::results;
  }
  table.toggle("no-report", run.report, "Do not write report.html");
  table.toggle("quiet", run.quiet, "Print only warnings and errors");
  table.toggle("verbose", run.verbose, "Print every note, and what each rank uses");
}

void add_threads(OptionTable& table, RankOptions& rank) {
  table.count("threads", rank.threads, 1, most_threads,
              "Threads of each rank [default: its share of the cores]");
  table.zero_is_unset();
}

void add_long_runs(OptionTable& table, RunOptions& run) {
  table.heading("Long runs", Effect::none);
  table.number("checkpoint-every", "S", run.checkpoint_every, 0, 1e9,
               "Seconds between checkpoints");
  table.number("time-limit", "S", run.time_limit, 1e-3, 1e9,
               "Stop with a checkpoint and status 75 after S seconds [default: none]");
  table.zero_is_unset();
  table.number("link-timeout", "S", run.link_timeout, 3, 1e9,
               "Give up on ranks that are silent for S seconds");
}

void require_order_of_sizes(const auto& options) {
  if (options.min_size <= options.max_size) return;
  throw InputError(
      fmt::format("`min_size={}` is above `max_size={}`", options.min_size, options.max_size),
      "Lower the first or raise the second.");
}

}  // namespace

Mode Request::mode() const {
  const auto* const found = std::ranges::find(mode_names, analysis);
  PERMSEA_REQUIRE(found != mode_names.end());
  return Mode(found - mode_names.begin());
}

void add_rank_options(OptionTable& table, RankOptions& rank) {
  table.heading(hardware_heading, Effect::none);
  table.text("device", "NAME", rank.device,
             "auto, gpu, cpu, opencl, opencl:I, or none for a rank 0 that only coordinates; a list "
             "such as gpu,cpu goes to a node's ranks in turn");
  add_threads(table, rank);
  table.text("simd", "NAME", rank.simd,
             "Instruction set of the CPU engine, as `devices` lists them [default: the best]");
  table.text("kernel-shape", "LIST", rank.kernel_shape,
             "Kernel tunables, such as keys=16,set-group=128 [default: by device]");
  table.number("device-timeout", "S", rank.device_timeout, 0.1, 1e9,
               "Give up on a GPU that is silent for S seconds, or ten times that while it starts");
}

OptionTable options_of(Request& request) {
  OptionTable table;
  add_input_options(table, request);
  table.heading("Statistic", Effect::results);
  if (request.analysis == "overlap") {
    add_sizes(table, request.options);
    add_adjust(table, request.options);
    add_output(table, request);
    table.heading(hardware_heading, Effect::none);
    add_threads(table, request.rank);
    return table;
  }
  request.analysis == "score" ? add_scoring(table, request.score)
                              : add_enrichment(table, request.mode(), request.options);
  add_output(table, request);
  add_long_runs(table, request.run);
  add_rank_options(table, request.rank);
  return table;
}

void require_valid(Request request) {
  if ((request.options.alternative == Alternative::mixed && request.analysis != "model") ||
      request.score.alternative == Alternative::mixed)
    throw InputError("`alternative=mixed` is only for models",
                     "Use permsea model, or leave it out.");
  options_of(request).check();
  require_order_of_sizes(request.options);
  require_order_of_sizes(request.score);
  const auto forbid_both = [](bool both, const char* one, const char* other) {
    if (both)
      throw InputError(fmt::format("`{}` clashes with `{}`", one, other), "Give only one of them.");
  };
  forbid_both(request.run.compact && request.options.keep_null > 0, "compact", "keep_null");
  forbid_both(request.run.compact && request.run.full, "compact", "full");
  forbid_both(!request.options.design.empty() && !request.input.design_matrix.empty(), "design",
              "design_matrix");
}

}  // namespace permsea

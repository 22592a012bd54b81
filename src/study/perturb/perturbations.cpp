// The cells of a screen to a list of z statistics for each perturbation.

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "core/limits.hpp"
#include "core/parallel.hpp"
#include "study/perturb/controls.hpp"

namespace permsea::study {
namespace {

using Code = std::int32_t;

constexpr std::uint32_t usual_least_cells = 10;
constexpr std::uint32_t least_controls_of_a_batch = 3;
constexpr std::uint32_t least_controls = 20;
constexpr std::uint32_t ample_controls = 100;

/// A perturbation or a control guide, in one part of the screen.
struct Level {
  Contrast contrast;
  Code part = 0;
  CellSums cells;
  std::vector<float> z;
};

class Perturbations {
 public:
  Perturbations(Matrix features, const ScreenCells& screen, Assembly& assembly, Study& study)
      : screen_(screen),
        assembly_(assembly),
        study_(study),
        count_(screen.cells->extent().rows),
        reader_(std::move(features), screen, assembly) {
    find_controls();
    find_levels();
    if (levels_.empty()) return;
    sum_cells();
    compare();
  }

 private:
  [[nodiscard]] bool is_labelled(std::size_t cell) const {
    return screen_.perturbation.of(cell) >= 0 && screen_.batch.of(cell) >= 0 &&
           screen_.split.of(cell) >= 0;
  }
  [[nodiscard]] bool is_control(std::size_t cell) const {
    return control_levels_[screen_.perturbation.of(cell)];
  }
  [[nodiscard]] std::size_t stratum_of(std::size_t cell) const {
    return screen_.split.of(cell) * std::max<std::size_t>(screen_.batch.names.size(), 1) +
           screen_.batch.of(cell);
  }
  [[nodiscard]] bool is_usable(std::size_t cell) const {
    return is_labelled(cell) && controls_of_stratum_[stratum_of(cell)] >= least_controls_of_a_batch;
  }

  void find_controls() {
    const CellGroups& levels = screen_.perturbation;
    control_levels_.resize(levels.names.size());
    for (const std::string& label : screen_.controls) {
      const std::size_t level = std::ranges::find(levels.names, label) - levels.names.begin();
      if (level == levels.names.size()) refuse_control(label);
      control_levels_[level] = true;
    }
    controls_of_part_.resize(std::max<std::size_t>(screen_.split.names.size(), 1));
    controls_of_stratum_.resize(controls_of_part_.size() *
                                std::max<std::size_t>(screen_.batch.names.size(), 1));
    std::size_t unlabelled = 0;
    std::size_t alone = 0;
    for (std::size_t cell = 0; cell < count_; ++cell)
      is_labelled(cell) ? controls_of_stratum_[stratum_of(cell)] += is_control(cell) ? 1 : 0
                        : ++unlabelled;
    for (std::size_t cell = 0; cell < count_; ++cell)
      is_usable(cell) ? controls_of_part_[screen_.split.of(cell)] += is_control(cell) ? 1 : 0
                      : ++alone;
    if (unlabelled > 0)
      assembly_.notices.warn(
          "cells-left-out", reader_.origin(),
          counted(unlabelled, "cell") + " with no perturbation, batch or split left out");
    if (alone > unlabelled) {
      assembly_.notices.warn(
          "cells-left-out", reader_.origin(),
          fmt::format("{} left out, as their batch has fewer than {} control cells",
                      counted(alone - unlabelled, "cell"), least_controls_of_a_batch));
    }
  }

  [[noreturn]] void refuse_control(const std::string& label) const {
    const CellGroups& levels = screen_.perturbation;
    std::vector<std::ptrdiff_t> sizes(levels.names.size());
    for (const Code level : levels.of_cell) {
      if (level >= 0) ++sizes[level];
    }
    const auto commonest_first = [&](std::uint32_t i) {
      return std::pair(-sizes[i], levels.names[i]);
    };
    const Names names = picked(levels.names, order_by(sizes.size(), commonest_first));
    throw InputError(
        fmt::format("{}: no cell has {} \"{}\"", reader_.origin(), levels.column, label),
        fmt::format("Give `control` one of its values. The commonest are: {}.", examples(names)));
  }

  /// Nothing if it can be tested.
  [[nodiscard]] std::optional<InputError> flaw_of(const Level& level) const {
    const std::uint32_t least = assembly_.options.min_cells.value_or(usual_least_cells);
    const std::size_t controls = controls_of_part_[level.part];
    if (controls < least_controls)
      return InputError(fmt::format("{} has only {} to be compared with", level.contrast.name,
                                    counted(controls, "control cell")),
                        fmt::format("At least {} are needed.", least_controls));
    if (level.contrast.cells < least)
      return InputError(
          fmt::format("{} has only {}", level.contrast.name, counted(level.contrast.cells, "cell")),
          fmt::format("Lower `min_cells` from {}.", least));
    if (level.contrast.is_control && 2 * std::size_t{level.contrast.cells} > controls)
      return InputError(level.contrast.name + " has most of the control cells",
                        "Name a `guide` column that parts them.");
    return std::nullopt;
  }

  void find_levels() {
    const auto key_of = [&](std::size_t cell) {
      return std::tuple(screen_.split.of(cell), is_control(cell),
                        (is_control(cell) ? screen_.guide : screen_.perturbation).of(cell));
    };
    const auto has_level = [&](std::size_t cell) {
      return is_labelled(cell) &&
             !(is_control(cell) && (screen_.guide.column.empty() || screen_.guide.of(cell) < 0));
    };
    std::map<std::tuple<Code, bool, Code>, std::vector<std::size_t>> members;
    for (std::size_t cell = 0; cell < count_; ++cell) {
      if (has_level(cell)) members[key_of(cell)].push_back(cell);
    }
    if (members.empty())
      throw InputError(reader_.origin() + ": every cell is a control",
                       "Check `perturbation` and `control`.");
    level_of_cell_.assign(count_, -1);
    for (auto& [key, cells] : members) {
      const auto [part, is_guide, code] = key;
      std::erase_if(cells, [&](std::size_t cell) { return !is_usable(cell); });
      Level level = {{}, part, {}, {}};
      Contrast& contrast = level.contrast;
      contrast.positive =
          is_guide ? "control " + screen_.guide.names[code] : screen_.perturbation.names[code];
      contrast.negative = "controls";
      contrast.part = screen_.split.names.empty() ? "" : screen_.split.names[part];
      contrast.name = (contrast.part.empty() ? "" : contrast.part + ":") + contrast.positive;
      contrast.weight = assembly_.options.weight;
      contrast.cells = cells.size();
      contrast.is_control = is_guide;
      if (const auto flaw = flaw_of(level)) {
        skip(study_, contrast.name, *flaw);
        continue;
      }
      for (const std::size_t cell : cells) {
        level_of_cell_[cell] = Code(levels_.size());
        ++level.cells.cells[screen_.batch.of(cell)];
      }
      if (controls_.try_emplace(part, reader_).second && controls_of_part_[part] < ample_controls) {
        assembly_.notices.doubt(
            "few-controls", contrast.part.empty() ? reader_.origin() : contrast.part,
            fmt::format("{} show too little of the noise, so small p-values would be too small",
                        counted(controls_of_part_[part], "control cell")),
            "Name more kinds of `control`, or sum replicates with permsea model.");
      }
      levels_.push_back(std::move(level));
    }
  }

  void sum_cells() {
    const auto is_used_control = [&](std::size_t cell) {
      return is_usable(cell) && is_control(cell) && controls_.contains(screen_.split.of(cell));
    };
    reader_.read(is_used_control, [&](std::size_t cell, std::span<Reading> readings) {
      controls_.at(screen_.split.of(cell)).offer(readings, screen_.batch.of(cell));
    });
    for (auto& [part, controls] : controls_) {
      controls.choose_genes();
      if (controls.genes().size() < 2)
        throw InputError(reader_.origin() + ": the control cells show almost no gene",
                         "Check that these are the counts. " + screen_.advice);
      limits::values.check(levels_.size() * controls.genes().size(), reader_.origin());
    }
    std::vector<std::mutex> locks(levels_.size());
    reader_.read(
        [&](std::size_t cell) { return level_of_cell_[cell] >= 0 || is_used_control(cell); },
        [&](std::size_t cell, std::span<Reading> readings) {
          Controls& controls = controls_.at(screen_.split.of(cell));
          readings = controls.measure(readings);
          if (is_control(cell)) controls.add(readings, screen_.batch.of(cell));
          if (level_of_cell_[cell] < 0) return;
          const std::lock_guard lock(locks[level_of_cell_[cell]]);
          std::vector<std::uint64_t>& sums = levels_[level_of_cell_[cell]].cells.sums;
          sums.resize(controls.genes().size());
          for (const auto& [gene, value] : readings) sums[gene] += std::uint32_t(value);
        });
  }

  void adopt_genes() {
    Numbers places(reader_.genes().size());
    for (const auto& [part, controls] : controls_) {
      for (const std::uint32_t gene : controls.genes()) places[gene] = 1;
    }
    for (std::size_t gene = 0; gene < places.size(); ++gene) {
      if (std::exchange(places[gene], study_.genes.size()) == 1)
        study_.genes.push_back(reader_.genes()[gene]);
    }
    for (auto& [part, controls] : controls_) controls.finish(places);
    assembly_.notices.note(
        "genes-kept", reader_.origin(),
        fmt::format("{} of {} are seen in 2 % of the control cells, and are tested",
                    with_commas(study_.genes.size()), counted(places.size(), "gene")));
  }

  void compare() {
    adopt_genes();
    parallel_for(levels_.size(), assembly_.threads, [&](std::size_t index, unsigned) {
      Level& level = levels_[index];
      std::tie(level.z, level.contrast.resampling) =
          controls_.at(level.part)
              .compare(std::exchange(level.cells, {}), level.contrast.is_control);
    });
    std::ranges::stable_sort(levels_, {}, [](const Level& level) {
      return std::tuple(level.part, -level.contrast.resampling.excess,
                        ~level.contrast.resampling.drawn);
    });
    const auto lists = std::make_shared<std::vector<std::vector<float>>>();
    for (Level& level : levels_) {
      level.contrast.stored = {0, std::uint32_t(lists->size()), std::uint32_t(level.z.size())};
      study_.cells_checksum =
          mixed(study_.cells_checksum, level.contrast.resampling.controls->checksum);
      for (const float z : level.z)
        study_.cells_checksum = mixed(study_.cells_checksum, std::bit_cast<std::uint32_t>(z));
      lists->push_back(std::move(level.z));
      study_.contrasts.push_back(std::move(level.contrast));
    }
    study_.model.values = reader_.values();
    study_.fetch_scores = [lists, genes = study_.genes.size()](std::span<Contrast> copies,
                                                               unsigned) {
      for (Contrast& copy : copies) {
        const std::vector<float>& z = (*lists)[copy.stored.value().column];
        copy.scores.assign(genes, NAN);
        for (std::size_t i = 0; i < z.size(); ++i)
          copy.scores[copy.resampling.controls->genes[i]] = z[i];
      }
    };
    assembly_.notices.note(
        "direction", {},
        fmt::format(
            "a positive score means higher in a perturbation's cells than in the controls{}",
            screen_.batch.column.empty() ? "" : " of the same " + screen_.batch.column));
  }

  const ScreenCells& screen_;
  Assembly& assembly_;
  Study& study_;
  std::size_t count_;
  CellReader reader_;
  std::vector<bool> control_levels_;
  std::vector<std::size_t> controls_of_stratum_;  ///< By part and batch.
  std::vector<std::size_t> controls_of_part_;
  std::map<Code, Controls> controls_;  ///< Of the parts that have a level to test.
  std::vector<Level> levels_;
  std::vector<Code> level_of_cell_;
};

}  // namespace

void adopt_perturbations(Matrix features, const ScreenCells& screen, Assembly& assembly,
                         Study& study) {
  const Perturbations adopted(std::move(features), screen, assembly, study);
}

}  // namespace permsea::study

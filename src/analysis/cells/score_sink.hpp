// Gathers the scores of cells in memory.
#pragma once

#include <vector>

#include "analysis/cells/cell_run.hpp"
#include "permsea/score.hpp"

namespace permsea::analysis {

/// Fills all of `scores` but its notices.
class ScoreSink final : public CellSink {
 public:
  ScoreSink(Scores& scores, const study::CellStudy& study, std::size_t cells,
            const ScoreOptions& options)
      : layers_({&scores.score}), values_(cells * study.sets.size()) {
    if (options.permutations > 0) layers_.insert(layers_.end(), {&scores.z, &scores.pval});
    for (const study::SignedSet& set : study.sets) {
      scores.sets.push_back(set.name);
      scores.sizes.push_back(set.size());
    }
  }

  void begin(u64 /*checksum*/) override {
    for (std::vector<float>* layer : layers_) layer->reserve(values_);
  }

  void add(std::span<const float> results) override {
    const std::size_t count = results.size() / layers_.size();
    for (std::size_t i = 0; i < layers_.size(); ++i) {
      const auto own = results.subspan(i * count, count);
      layers_[i]->insert(layers_[i]->end(), own.begin(), own.end());
    }
  }

 private:
  std::vector<std::vector<float>*> layers_;
  std::size_t values_;
};

}  // namespace permsea::analysis

#include "harness.hpp"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <functional>

#include "io/load.hpp"
#include "permsea/error.hpp"
#include "study/assemble.hpp"
#include "study/describe.hpp"
#include "study/selection.hpp"

namespace permsea::fuzz {
namespace {

class TemporaryFile {
 public:
  explicit TemporaryFile(std::string_view content)
      : path_(std::filesystem::temp_directory_path() / "permsea-fuzz-XXXXXX") {
    const int descriptor = mkstemp(path_.data());
    require(write(descriptor, content.data(), content.size()) == std::ssize(content));
    close(descriptor);
  }
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile() { unlink(path_.c_str()); }

  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  std::string path_;
};

template <typename Range>
bool ascends(const Range& range) {
  return std::ranges::adjacent_find(range, std::greater_equal()) == range.end();
}

bool fits_a_cell(const std::string& name) {
  return !name.empty() && name.find_first_of("\t\n") == std::string::npos;
}

void check(const Study& study, const Options& options) {
  require(ascends(study.genes) && std::ranges::all_of(study.genes, fits_a_cell));
  require(ascends(study.sets.names) && std::ranges::all_of(study.sets.names, fits_a_cell));
  for (std::size_t set = 0; set < study.sets.names.size(); ++set) {
    const auto members = study.sets.members_of(set);
    require(ascends(members) && (members.empty() || members.back() < study.genes.size()));
  }
  require(study.expression.size() == study.genes.size() * study.samples.size());
  require(std::ranges::none_of(study.expression, [](double x) { return std::abs(x) >= 1e100; }));
  require(!study.contrasts.empty() && !study::describe(study, options).empty());
  for (const Contrast& contrast : study.contrasts) {
    require(fits_a_cell(contrast.name));
    require(!study::select_sets(study, contrast, options).tested.empty());
    require(contrast.scores.size() == (study.mode == Mode::preranked ? study.genes.size() : 0));
    require(std::ranges::none_of(contrast.scores, [](double x) { return std::isinf(x); }));
    require(std::ranges::all_of(contrast.labels, [](double x) { return std::isfinite(x); }));
    require(ascends(contrast.samples) && ascends(contrast.genes));
    require(contrast.labels.size() == contrast.samples.size() &&
            contrast.blocks.size() == contrast.samples.size());
  }
}

}  // namespace

void load_with(std::string_view role, std::string_view content, unsigned variant) {
  static const TemporaryFile ranks("A\t3\nB\t2\nC\t1\nD\t-1\nE\t-2\n");
  static const TemporaryFile sets("ONE\tna\tA\tB\nTWO\tna\tC\tD\tE\n");
  static const TemporaryFile classes("6 2 1\n# x y\nx x x y y y\n");
  static const TemporaryFile expression(
      "gene,s1,s2,s3,s4,s5,s6\nA,1,2,3,4,5,6\nB,6,5,4,3,2,1\nC,1,1,2,NA,3,3\nD,2,4,6,1,3,5\n");
  const TemporaryFile fuzzed(content);
  const auto path = [&](std::string_view flag, const TemporaryFile& sound) {
    return (flag == role ? fuzzed : sound).path();
  };
  const auto chosen = [&](unsigned bit) { return (variant >> bit & 1) != 0; };

  Options options;
  InputOptions input;
  Mode mode = Mode::preranked;
  options.min_size = 1;
  input.sets = {path("sets", sets)};
  if (chosen(0)) options.collapse = Merge::mean;
  if (role == "chip") input.chip = fuzzed.path();
  if (role == "expression" || role == "classes") {
    mode = Mode::phenotype;
    input.expression = {path("expression", expression)};
    if (role == "classes" || chosen(1)) input.classes = path("classes", classes);
    if (role == "classes" && chosen(1)) options.blocks = "pair";
    if (chosen(2)) options.metric = Metric::ratio;
  } else {
    input.ranks = {path("ranks", ranks)};
    input.all_columns = role == "ranks" && chosen(1);
    if (role == "ranks" && !chosen(1) && chosen(2))
      input.score = chosen(3) ? "signed-root" : "signed-p";
  }
  try {
    Notices notices;
    check(study::assemble(io::load(input, mode, options, 1, notices).tables, {mode, true}, options,
                          1, notices),
          options);
  } catch (const InputError& refusal) {
    require(*refusal.what() != '\0');
  }
}

}  // namespace permsea::fuzz

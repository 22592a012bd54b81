#include "output/report.hpp"

#include <fmt/core.h>

#include "output/atomic_file.hpp"
#include "output/h5_reader.hpp"
#include "output/layout.hpp"

namespace permsea::output {

void write_report(const std::filesystem::path& folder) {
  const H5Reader file(folder / results_name, results_format_version, "Run the analysis again.");
  write_file(folder / report_name,
             fmt::format("<!doctype html><title>permsea</title><p>{} sets were tested.\n",
                         file.rows("/results/es")));
}

}  // namespace permsea::output

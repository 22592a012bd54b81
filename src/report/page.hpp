// report.html: one document, with what every analysis shares and what is its own.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <span>
#include <string>

#include "io/record/results_file.hpp"
#include "io/record/stored_notices.hpp"

namespace permsea::report {

/// An analysis's own files from page/.
struct PageParts {
  const char* title;
  const char* sections;  ///< They begin within the header.
  const char* script;    ///< It may use basics.js, draw.js, panels.js and table.js.
};

/// `data` is JSON.
[[nodiscard]] std::string page_of(const PageParts& parts, std::string_view data);

/// Puts each line in "notices" or, if its code says only where or how fast the run went, in
/// "machineNotices".
void add_notices(nlohmann::json& data, const io::StoredNotices& stored);

/// That of `model`, `preranked` or `phenotype`.
[[nodiscard]] std::string report_page(const io::ResultsFile& file,
                                      std::span<const io::StoredContrast> contrasts,
                                      unsigned threads);

}  // namespace permsea::report

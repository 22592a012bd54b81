// Tells the pages, figures and exports that permsea wrote, in any version, from the user's files.
// A link is always the user's, and so is whatever cannot be shown to be permsea's.
#pragma once

#include <filesystem>
#include <functional>
#include <string_view>

namespace permsea::report {

[[nodiscard]] bool is_own_report(const std::filesystem::path& file);

/// Whether it is an enrichment plot, as SVG of the usual size, that still has the name that permsea
/// gave it. Every other figure is in the ledger of its folder.
[[nodiscard]] bool is_own_figure(const std::filesystem::path& file);
/// Whether a file of that name and text would be one.
[[nodiscard]] bool is_plain_figure(const std::filesystem::path& file, std::string_view text);

/// Whether a figure or an export must stay.
using Spared = std::function<bool(const std::filesystem::path&)>;

/// Removes the report, figures and exports that permsea wrote in a run's folder, and the folders
/// that this leaves empty. Call it while the results.h5 that they came from is still there: only
/// that can vouch for the exports of version 0.1. It may be damaged or absent.
///
/// Throws RunError if a file cannot be removed.
void remove_derived(const std::filesystem::path& folder, const Spared& spared);

}  // namespace permsea::report

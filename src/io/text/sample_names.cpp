#include "io/text/sample_names.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/names.hpp"
#include "core/text.hpp"

namespace permsea::io {
namespace {

/// `name` without what R's make.names() and letter case may have changed: "1-a" and "X1.A" agree.
std::string relaxed(std::string_view name, bool keeps_signs = false) {
  std::string key = lower_case(name);
  if (key.starts_with('x') && is_digits(key.substr(1, 1))) key.erase(0, 1);
  for (char& c : key) {
    if (std::string_view(keeps_signs ? " ():," : "- /+():,").find(c) != std::string_view::npos)
      c = '.';
  }
  return key;
}

/// Whether `at` lies between two words of `text`. "T1" is in "T1Aligned", but not in "T10".
bool is_boundary(std::string_view text, std::size_t at) {
  const auto kind = [](char c) { return c >= '0' && c <= '9' ? 1 : c >= 'a' && c <= 'z' ? 2 : 0; };
  return at == 0 || at == text.size() || kind(text[at]) == 0 ||
         kind(text[at - 1]) != kind(text[at]);
}

struct Hit {
  std::size_t inner;
  std::size_t outer;
  std::string pattern;
};

/// Each of `inner` that is a run of whole words in one of `outer`.
std::vector<Hit> hits_of(const Names& inner, const Names& outer, bool keeps_signs = false) {
  constexpr std::size_t longest_name = 256;
  std::map<std::string, std::size_t, std::less<>> wanted;
  for (std::size_t i = 0; i < inner.size(); ++i) wanted.emplace(relaxed(inner[i], keeps_signs), i);
  // Cre+ and Cre- are two names. If some still repeat, it is a column of classes.
  if (wanted.size() < inner.size())
    return keeps_signs ? std::vector<Hit>() : hits_of(inner, outer, true);
  std::vector<Hit> hits;
  for (std::size_t index = 0; index < outer.size(); ++index) {
    if (outer[index].size() > longest_name) continue;
    const std::string key = relaxed(outer[index], keeps_signs);
    const std::string_view spelt =
        std::string_view(outer[index]).substr(outer[index].size() - key.size());
    Indices cuts = first_indices(key.size() + 1);
    std::erase_if(cuts, [&](std::size_t at) { return !is_boundary(key, at); });
    std::map<std::size_t, Indices> starts;  // A name may occur twice: T1/T1.bam.
    for (std::size_t from = 0; from < cuts.size(); ++from) {
      for (std::size_t to = from + 1; to < cuts.size(); ++to) {
        const auto found =
            wanted.find(std::string_view(key).substr(cuts[from], cuts[to] - cuts[from]));
        if (found != wanted.end()) starts[found->second].push_back(cuts[from]);
      }
    }
    for (const auto& [name, places] : starts) {
      std::string pattern;
      std::size_t done = 0;
      for (const std::size_t start : places) {
        if (start < done) continue;
        pattern.append(spelt.substr(done, start - done)).append("*");
        done = start + relaxed(inner[name]).size();
      }
      hits.push_back({name, index, pattern.append(spelt.substr(done))});
    }
  }
  return hits;
}

}  // namespace

Places match_whole_names(const Names& listed, const Names& samples) {
  const NameIndex exact = distinct_names(samples);
  NameIndex loose;
  for (const std::string& name : samples) loose.add(relaxed(name));
  Places places;
  for (const std::string& name : listed) {
    const auto found = exact.find(name);
    places.emplace_back(found || loose.size() != exact.size() ? found : loose.find(relaxed(name)));
  }
  return places;
}

std::vector<Framing> match_framed_names(const Names& listed, const Names& samples) {
  std::vector<Hit> hits = hits_of(listed, samples);
  if (hits.empty()) {
    hits = hits_of(samples, listed);
    for (Hit& hit : hits) std::swap(hit.inner, hit.outer);
  }
  Framing any = {"*", Places(listed.size())};
  std::map<std::string, std::vector<const Hit*>> by_pattern;
  for (const Hit& hit : hits) {
    any.places[hit.inner] = hit.outer;
    by_pattern[hit.pattern].push_back(&hit);
  }
  if (count_matched(any.places) == hits.size()) return {any};
  std::size_t most = 0;
  for (const auto& entry : by_pattern) most = std::max(most, entry.second.size());
  constexpr std::size_t most_framings = 20;
  std::vector<Framing> framings;
  for (const auto& [pattern, alike] : by_pattern) {
    if (alike.size() < most || framings.size() == most_framings) continue;
    framings.push_back({pattern, Places(listed.size())});
    for (const Hit* hit : alike) framings.back().places[hit->inner] = hit->outer;
  }
  return framings;
}

std::size_t count_matched(const Places& places) {
  std::set<std::size_t> distinct;
  for (const auto& place : places) {
    if (place) distinct.insert(*place);
  }
  return distinct.size();
}

bool fits_any(const Names& patterns, const std::string& name) {
  return std::ranges::any_of(patterns, [&](const std::string& pattern) {
    return pattern == name || fnmatch(pattern.c_str(), name.c_str(), FNM_NOESCAPE) == 0;
  });
}

}  // namespace permsea::io

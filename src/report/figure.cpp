#include "report/figure.hpp"

#include <mujs.h>

#include <cmath>
#include <cstring>
#include <nlohmann/json.hpp>
#include <span>

#include "core/text.hpp"
#include "permsea/error.hpp"

namespace permsea::report {
namespace {

// clang-format off
constexpr const char* script =
#include "embedded/basics.js.inc"
#include "embedded/enrichment.js.inc"
    R"(Math.log10 = hostLog10;
       var contrast = {};
       function draw(json, scores) {
         var given = JSON.parse(json);
         if (contrast.index !== given.contrast.index) contrast = given.contrast;
         return enrichmentSvg(contrast, scores, given.set);
       })";
// clang-format on

using Scores = std::span<const double>;

// MuJS leaves the next two by longjmp when it fails, so nothing in them may have a destructor.
void host_log10(js_State* state) { js_pushnumber(state, std::log10(js_tonumber(state, 1))); }

/// The scores are lent, not copied: there may be millions, of which the script reads a few.
int push_property(js_State* state, void* lent, const char* name) {
  const Scores& scores = *static_cast<const Scores*>(lent);
  if (std::size_t index = 0; read_number(name, index) && index < scores.size()) {
    js_pushnumber(state, scores[index]);
    return 1;
  }
  if (std::strcmp(name, "length") != 0) return 0;
  js_pushnumber(state, double(scores.size()));
  return 1;
}

[[noreturn]] void fail(const char* cause) {
  throw RunError(std::string("cannot draw a figure: ") + cause);
}

/// The result of the function on the stack, which `this` and its arguments follow.
std::string call(js_State* state, int arguments) {
  const bool failed = js_pcall(state, arguments) != 0;
  std::string text = js_trystring(state, -1, "");
  js_pop(state, 1);
  if (failed) fail(text.c_str());
  return text;
}

}  // namespace

FigureDrawer::FigureDrawer()
    : interpreter_(js_newstate(nullptr, nullptr, JS_STRICT), js_freestate) {
  js_State* const state = interpreter_.get();
  if (state == nullptr) fail("there is not enough memory");
  js_newcfunction(state, host_log10, "hostLog10", 1);
  js_setglobal(state, "hostLog10");
  if (js_ploadstring(state, "enrichment.js", script) != 0) fail(js_trystring(state, -1, ""));
  js_pushundefined(state);
  call(state, 0);
}

std::string FigureDrawer::draw(const io::StoredContrast& contrast, const io::Ranking& ranking,
                               const GeneSets& sets, const io::StoredRow& row) {
  const nlohmann::json given = {{"contrast",
                                 {{"index", contrast.index},
                                  {"positive", contrast.positive},
                                  {"negative", contrast.negative},
                                  {"weight", contrast.weight}}},
                                {"set",
                                 {{"name", sets.names[row.set]},
                                  {"hits", ranking.hits(sets.members_of(row.set))},
                                  {"edgeSize", row.leading_edge_size},
                                  {"es", row.es},
                                  {"nes", row.nes},
                                  {"log10p", row.log10_pval},
                                  {"padj", row.padj}}}};
  Scores scores = ranking.scores();
  js_State* const state = interpreter_.get();
  js_getglobal(state, "draw");
  js_pushundefined(state);
  js_pushstring(state,
                given.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace).c_str());
  js_pushnull(state);  // its prototype
  js_newuserdatax(state, "scores", &scores, push_property, nullptr, nullptr, nullptr);
  return call(state, 2);
}

}  // namespace permsea::report

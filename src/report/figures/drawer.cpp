#include "report/figures/drawer.hpp"

#include <mujs.h>

#include <cmath>
#include <cstring>

#include "core/text.hpp"
#include "permsea/error.hpp"

namespace permsea::report {
namespace {

// clang-format off
constexpr const char* script =
#include "embedded/basics.js.inc"
#include "embedded/enrichment.js.inc"
#include "embedded/course.js.inc"
#include "embedded/heatmaps.js.inc"
#include "embedded/embedding.js.inc"
#include "embedded/keys.js.inc"
#include "embedded/row_charts.js.inc"
#include "embedded/curves.js.inc"
#include "embedded/network.js.inc"
#include "embedded/versus.js.inc"
#include "embedded/sizing.js.inc"
    ;
// clang-format on

using LentScores = std::span<const double>;

// MuJS leaves the next three by longjmp when it fails, so nothing in them may have a destructor.
void host_log10(js_State* state) { js_pushnumber(state, std::log10(js_tonumber(state, 1))); }

void host_width(js_State* state) {
  const TextWidth width = *static_cast<TextWidth*>(js_getcontext(state));
  js_pushnumber(state, width(js_tostring(state, 1)));
}

/// The scores are lent, not copied: there may be millions, of which the script reads a few.
int push_property(js_State* state, void* lent, const char* name) {
  const LentScores& scores = *static_cast<const LentScores*>(lent);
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

FigureDrawer::FigureDrawer(TextWidth text_width)
    : text_width_(text_width),
      interpreter_(js_newstate(nullptr, nullptr, JS_STRICT), js_freestate) {
  js_State* const state = interpreter_.get();
  if (state == nullptr) fail("there is not enough memory");
  js_newcfunction(state, host_log10, "hostLog10", 1);
  js_setglobal(state, "hostLog10");
  js_setcontext(state, &text_width_);
  js_newcfunction(state, host_width, "hostWidth", 1);
  js_setglobal(state, "hostWidth");
  if (js_ploadstring(state, "figures", script) != 0) fail(js_trystring(state, -1, ""));
  js_pushundefined(state);
  call(state, 0);
}

FigureDrawer::Drawn FigureDrawer::draw(const FigureData& data, const FigureStyle& style) {
  LentScores scores = data.scores;
  js_State* const state = interpreter_.get();
  js_getglobal(state, "draw");
  js_pushundefined(state);
  js_pushstring(state, data.kind);
  js_pushstring(state, data.json.c_str());
  js_pushnull(state);  // its prototype
  js_newuserdatax(state, "scores", &scores, push_property, nullptr, nullptr, nullptr);
  for (const double size : {style.width, style.height, style.font_size}) js_pushnumber(state, size);
  std::string svg = call(state, 6);
  js_getglobal(state, "usedPoints");
  const double font_size = js_tonumber(state, -1);
  js_pop(state, 1);
  return {std::move(svg), font_size};
}

}  // namespace permsea::report

#include "report/figure.hpp"

#include <duktape.h>

#include <nlohmann/json.hpp>
#include <span>

#include "permsea/error.hpp"

namespace permsea::report {
namespace {

// clang-format off
constexpr const char* script =
#include "embedded/basics.js.inc"
#include "embedded/enrichment.js.inc"
    R"(var contrast = {};
       function draw(json, scores) {
         var given = JSON.parse(json);
         if (contrast.index !== given.contrast.index) contrast = given.contrast;
         return new TextEncoder().encode(enrichmentSvg(contrast, scores, given.set));
       })";
// clang-format on

struct Arguments {
  std::string json;
  std::span<const double> scores;
};

// Duktape leaves this by longjmp when it fails, so nothing here may have a destructor.
duk_ret_t call_draw(duk_context* context, void* data) {
  const auto& [json, scores] = *static_cast<const Arguments*>(data);
  duk_get_global_string(context, "draw");
  duk_push_lstring(context, json.data(), json.size());
  // The scores are lent, not copied: there may be millions, of which the script reads a few.
  duk_push_external_buffer(context);
  duk_config_buffer(context, -1, const_cast<double*>(scores.data()), scores.size_bytes());
  duk_push_buffer_object(context, -1, 0, scores.size_bytes(), DUK_BUFOBJ_FLOAT64ARRAY);
  duk_remove(context, -2);
  duk_call(context, 2);
  return 1;
}

[[noreturn]] void fail(const char* cause) {
  throw RunError(std::string("cannot draw a figure: ") + cause);
}

}  // namespace

FigureDrawer::FigureDrawer() : interpreter_(duk_create_heap_default(), duk_destroy_heap) {
  duk_context* const context = interpreter_.get();
  if (context == nullptr) fail("there is not enough memory");
  if (duk_peval_string(context, script) != 0) fail(duk_safe_to_string(context, -1));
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
  // In ASCII, as Duktape's strings are not quite UTF-8.
  Arguments arguments = {given.dump(-1, ' ', true, nlohmann::json::error_handler_t::replace),
                         ranking.scores()};
  duk_context* const context = interpreter_.get();
  duk_set_top(context, 0);
  if (duk_safe_call(context, call_draw, &arguments, 0, 1) != DUK_EXEC_SUCCESS) {
    fail(duk_safe_to_string(context, -1));
  }
  duk_size_t size = 0;
  const void* const bytes = duk_get_buffer_data(context, -1, &size);
  return {static_cast<const char*>(bytes), size};
}

}  // namespace permsea::report

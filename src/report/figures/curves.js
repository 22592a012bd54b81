// Several sets' running sums in one panel, above each set's genes and the ranked list.

// Okabe and Ito's colours, which stay apart in colour blindness, less their pale yellow.
var CURVE_COLOURS = ["#d55e00", "#0072b2", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"];
var CURVE_DASHES = ["none", "7 3", "2 3"];
var DISTINCT_CURVES = CURVE_COLOURS.length * CURVE_DASHES.length;

function curveStyle(sets, i) {
  if (sets.length > DISTINCT_CURVES) return { stroke: sets[i].es < 0 ? DOWN : UP, "stroke-width": 1 };
  return {
    stroke: CURVE_COLOURS[i % CURVE_COLOURS.length],
    "stroke-dasharray": CURVE_DASHES[Math.floor(i / CURVE_COLOURS.length)],
    "stroke-width": 1.6,
  };
}

// A set's sample of line, its name and its numbers, and below them a tick for each of its genes.
function curveLegend(set, style, x, plot) {
  var across = plot.right - plot.left;
  var beside = across - widest([setNumbers(set, String)]) - 16;
  var shared = beside > 0.55 * across || widest([set.name]) <= beside;
  var lines = wrapped(set.name, shared ? beside : across);
  var tall = LINE_HEIGHT * (lines.length + (shared ? 0 : 1));
  var parts = [
    markup("path", [{ d: "M" + point(plot.left - 36, 7) + "h28" }, style]),
    markup("g", { class: "name" }, textLines(plot.left, (LINE_HEIGHT * lines.length) / 2, "start", lines)),
    textAt(plot.right, tall - 3, "end", setNumbers(set, raised), { fill: SOFT }),
  ];
  return { height: tall + 20, parts: parts.concat(hitMarks(set, x, tall + 2, tall + 14, style.stroke, PALE)) };
}

// given  { sets, positive, negative, weight }. A set also has its hits, edgeSize and es.
function curvesPicture(given, room, scores) {
  var sets = given.sets;
  var width = Math.max(Math.round(room.width || room.usual), 400);
  var across = plotLayout(width, 0);
  var x = scale(0, scores.length, across.left, across.right);
  var legends = sets.map(function (set, i) {
    return curveLegend(set, curveStyle(sets, i), x, across);
  });
  var notes = ["Each tick is a gene of the set. Coloured ticks are its leading edge."];
  if (sets.length > DISTINCT_CURVES) notes.push("With this many sets, colour shows only the direction.");
  var note = keyNote(notes.join(" "), across.right - across.left);
  var between = 8 + note.height + 4;
  legends.forEach(function (legend) {
    between += legend.height;
  });

  var fixedHeight = 12 + between - across.hitsBottom;
  var sumHeight = Math.max(room.height ? Math.round(room.height) - fixedHeight : 0.36 * width, 170);
  var plot = plotLayout(width, Math.round(fixedHeight + sumHeight));
  plot.sumTop = 12;
  plot.sumBottom = plot.hitsBottom - between;

  given.sums =
    given.sums ||
    sets.map(function (set) {
      return runningSum(scores, set.hits, given.weight);
    });
  var axis = sumAxis(given.sums, plot);
  var parts = axis.parts.concat(stroke("M" + point(plot.left, plot.sumTop) + "V" + plot.sumBottom, INK));
  var top = plot.sumBottom + 8;
  sets.forEach(function (set, i) {
    var d = sumOutline(set.hits, given.sums[i], x, axis.y, plot);
    var line = { class: "sum", d: d, fill: "none", "stroke-linejoin": "round" };
    parts.push(markup("path", [line, curveStyle(sets, i)]), placed(legends[i], 0, top));
    top += legends[i].height;
  });
  parts.push(markup("g", { fill: SOFT }, placed(note, plot.left, top - 2)));
  return { width: width, height: plot.height, parts: parts.concat(listPanel(scores, given, x, plot)) };
}

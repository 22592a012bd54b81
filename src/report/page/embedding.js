// One set's values at the cells' places on an embedding. The page and `permsea report --figure` both
// draw with this, in the language that basics.js describes.

var NO_SIGNAL = [218, 218, 218];
var SHADES = 24;

// z is blue below 0 and red above. A score has no such middle, and runs from grey to red.
// `ends` are the 1st and the 99th percentile.
function cellColours(ends, isZ) {
  var reach = Math.max(Math.ceil(Math.max(ends[1], -ends[0])), 2);
  var low = isZ ? -reach : ends[0];
  var high = isZ ? reach : ends[1];
  var stops = [BLUE_TO_RED[0], NO_SIGNAL, BLUE_TO_RED[4]].slice(isZ ? 0 : 1);
  var colourAt = blended.bind(null, stops);
  return {
    colourAt: colourAt,
    shadeOf: function (value) {
      return Math.round(SHADES * Math.min(Math.max((value - low) / (high - low || 1), 0), 1));
    },
    key: colourBar(isZ ? "z" : "Score", colourAt, [[0, "≤ " + tickText(low)], [1, "≥ " + tickText(high)]]),
  };
}

// From `values` to the figure's units, with one scale for both axes.
function embeddingAxis(bounds, span, from, to) {
  var middle = (bounds[0] + bounds[1]) / 2;
  return scale(middle - span / 2, middle + span / 2, from, to);
}

// given  { name, xs, ys, values, ends, isZ, labels, title }. A label is a group's { name, x, y }.
function embeddingPicture(given, room) {
  var colours = cellColours(given.ends, given.isZ);
  var width = Math.max(Math.round(room.width) || 500, 240);
  var heading = given.title ? wrapped(given.title, width - 2 * FIGURE_MARGIN) : [];
  var top = FIGURE_MARGIN + LINE_HEIGHT * heading.length;
  var keys = flowed([colours.key, keyNote("On " + given.name, width - 16)], width, 28);
  var side = Math.max(Math.min(width, room.height ? Math.round(room.height) - top - keys.height : width), 160);
  var across = boundsOf(known(given.xs));
  var down = boundsOf(known(given.ys));
  var span = Math.max(across[1] - across[0], down[1] - down[0]) || 1;
  var x = embeddingAxis(across, span, (width - side) / 2 + 14, (width + side) / 2 - 14);
  // Places in a tissue are those of its image, whose rows count from the top.
  var isImage = given.name.toLowerCase().indexOf("spatial") >= 0;
  var y = embeddingAxis(down, span, top + (isImage ? 14 : side - 14), top + (isImage ? side - 14 : 14));

  // Cells of one colour share a path. The last is of those with no value.
  var paths = [];
  for (var shade = 0; shade <= SHADES + 1; shade++) paths.push([]);
  given.values.forEach(function (value, i) {
    if (given.xs[i] === null || given.ys[i] === null) return;
    paths[value === null ? SHADES + 1 : colours.shadeOf(value)].push("M" + point(x(given.xs[i]), y(given.ys[i])) + "h.01");
  });
  // The strongest colours lie on top.
  var order = [SHADES + 1];
  for (var step = 0; step <= SHADES; step++) {
    order.push(given.isZ ? SHADES / 2 + (step % 2 ? -(step + 1) / 2 : step / 2) : step);
  }
  var dot = { "stroke-width": pixel((side / 500) * (given.values.length > 4000 ? 3 : 4.5)), "stroke-linecap": "round" };
  var dots = order.map(function (own) {
    return paths[own].length === 0 ? "" : stroke(paths[own].join(""), own > SHADES ? GREY : colours.colourAt(own / SHADES), dot);
  });
  var parts = [textLines(width / 2, (top + FIGURE_MARGIN) / 2, "middle", heading), markup("g", { class: "cells" }, dots.join(""))];
  var halo = { stroke: "#fff", "stroke-width": 3, "paint-order": "stroke", "font-weight": "bold" };
  given.labels.forEach(function (one) {
    var lines = wrapped(one.name, 140);
    var half = Math.min((BOLD_WIDENING * widest(lines)) / 2 + 2, width / 2);
    parts.push(textLines(Math.min(Math.max(x(one.x), half), width - half), y(one.y), "middle", lines, halo));
  });
  return { width: width, height: top + side + keys.height, parts: parts.concat(placed(keys, 0, top + side)) };
}

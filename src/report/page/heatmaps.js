// The heat maps: of a leading edge by sample, of effects by contrast, and of scores by group. The
// page and `permsea report --figure` both draw with this, in the language that basics.js describes.

var MISSING = "#b9bfc6";
// `usual` is the width to stay within, where that can be done.
var PAGE_ROOM = { width: 0, height: 0, usual: 1100 };

function known(values) {
  return values.filter(function (value) {
    return value !== null;
  });
}

function ascending(values) {
  return known(values).sort(function (a, b) {
    return a - b;
  });
}

function quantile(sorted, share) {
  return sorted[Math.round(share * (sorted.length - 1))] || 0;
}

// Of those that are known, or null if none is.
function meanOf(values) {
  var some = known(values);
  var sum = 0;
  for (var i = 0; i < some.length; i++) sum += some[i];
  return some.length > 0 ? sum / some.length : null;
}

// Each value less their mean, in standard deviations.
function standardised(values) {
  var centre = meanOf(values);
  var squares = known(values).map(function (value) {
    return (value - centre) * (value - centre);
  });
  var deviation = Math.sqrt(meanOf(squares)) || 1;
  return values.map(function (value) {
    return value === null ? null : (value - centre) / deviation;
  });
}

function magnitudes(rows) {
  return known(flattened(plucked(rows, "values"))).map(Math.abs);
}

// `rows`, gathered by the column in which strength(value) is greatest, and then by falling value.
function byPeak(rows, strength) {
  var keyed = rows.map(function (row, index) {
    var strengths = row.values.map(function (value) {
      return value === null ? null : strength(value);
    });
    var peak = strengths.indexOf(greatest(strengths, -Infinity));
    return { row: row, index: index, peak: peak, value: row.values[peak] || 0 };
  });
  keyed.sort(function (a, b) {
    return a.peak - b.peak || b.value - a.value || a.index - b.index;
  });
  return plucked(keyed, "row");
}

// Cells of one colour share a path, which keeps 10,000 of them quick to draw and small to save.
function cellGrid(map, xs, ys) {
  var paths = {};
  var colours = [];
  var dots = [];
  map.rows.forEach(function (row, i) {
    row.values.forEach(function (value, j) {
      var colour = value === null ? MISSING : blueToRed(value / map.reach);
      if (!paths[colour]) colours.push(colour);
      paths[colour] = paths[colour] || [];
      paths[colour].push("M" + xs[j] + " " + ys[i] + "H" + xs[j + 1] + "V" + ys[i + 1] + "H" + xs[j] + "z");
      var isRing = row.ifIndependent && row.ifIndependent[j];
      if (!isRing && !(row.significant && row.significant[j])) return;
      var centre = { cx: pixel((xs[j] + xs[j + 1]) / 2), cy: pixel((ys[i] + ys[i + 1]) / 2) };
      var ink = Math.abs(value) > 0.7 * map.reach ? "#fff" : INK;
      dots.push(markup("circle", [centre, isRing ? { r: 2.2, fill: "none", stroke: ink, "stroke-width": 0.7 } : { r: 2.2, fill: ink }]));
    });
  });
  var cells = colours.map(function (colour) {
    return markup("path", { d: paths[colour].join(""), fill: colour });
  });
  return markup("g", { class: "cells", "shape-rendering": "crispEdges" }, cells.join("")) + dots.join("");
}

// The same as dots, whose area grows with −log10 of the adjusted p.
function dotGrid(map, xs, ys) {
  var parts = map.rows.map(function (row, i) {
    var y = pixel((ys[i] + ys[i + 1]) / 2);
    var dots = row.values.map(function (value, j) {
      var r = Math.sqrt(4 + 14 * Math.min(-log10(row.padjs[j]), 4));
      var place = { class: "dot", cx: pixel((xs[j] + xs[j + 1]) / 2), cy: y, r: pixel(r) };
      var style = { fill: blueToRed(value / map.reach), stroke: row.significant[j] ? INK : PALE };
      return value === null ? "" : markup("circle", [place, style]);
    });
    return stroke("M" + point(xs[0], y) + "H" + xs[xs.length - 1], GRID) + dots.join("");
  });
  return parts.join("");
}

// Above the samples: their two classes, or a bar for each value of a continuous phenotype.
function phenotypeStrip(phenotype, xs) {
  var labels = phenotype.labels;
  var last = labels.length;
  var levels = phenotype.levels;
  var ends = levels.length ? [levels[labels[0]], levels[labels[last - 1]]] : [phenotype.positive, phenotype.negative];
  var names = ends.map(function (name) {
    return wrapped(name, (xs[last] - xs[0] - 12) / 2 / BOLD_WIDENING);
  });
  var tall = LINE_HEIGHT * Math.max(names[0].length, names[1].length);
  var parts = [
    textLines(xs[0], tall / 2, "start", names[0], BOLD_TEXT),
    textLines(xs[last], tall / 2, "end", names[1], BOLD_TEXT),
  ];
  function bar(from, to, height, colour) {
    var place = { x: xs[from], y: pixel(tall + 16 - height), width: pixel(xs[to] - xs[from]) };
    parts.push(markup("rect", [place, { height: pixel(height), fill: colour }]));
  }
  if (phenotype.continuous) {
    var heightOf = scale(labels[last - 1], labels[0], 1, 14);
    labels.forEach(function (value, i) {
      bar(i, i + 1, heightOf(value) || 1, SOFT);
    });
  } else {
    var split = labels.lastIndexOf(1) + 1;
    bar(0, split, 11, INK);
    bar(split, last, 11, "#e0a030");
  }
  return { height: tall + 20, parts: parts };
}

// map  rows       each { name, values, significant, ifIndependent }, with null for a value that is missing
//      columns    their names, which are left out if `leastCell` lets the cells get too narrow
//      reach      the value that gets the strongest colour
//      keys(most) the pictures to set below it, each at most that wide
//      title      { name, numbers }, if it has one. The numbers are markup
//      phenotype  { labels, levels, continuous, positive, negative }, if the columns are such samples
// The picture also has the `rows`, and the edges of the cells, `xs` and `ys`.
function heatMap(map, room) {
  var count = map.columns.length;
  var budget = room.width || room.usual;
  var names = rowNames(plucked(map.rows, "name"), Math.max(0.5 * budget, 140), map.phenotype ? 14 : 17);
  var left = FIGURE_MARGIN + names.width + 6;
  var slanted = !map.phenotype && count <= 40;
  var slant = slanted ? Math.ceil(0.72 * widest(map.columns)) + 10 : 0;
  var free = (budget - left - FIGURE_MARGIN - Math.max(slant - 10, 0)) / count;
  var roomy = map.phenotype ? Math.max(18, Math.ceil(380 / count)) : 44;
  var least = Math.max(slanted ? 20 : map.leastCell || 13, map.phenotype ? Math.ceil(160 / count) : 0);
  var cell = Math.max(room.width ? free : Math.min(Math.floor(free), roomy), least);
  var xs = [left];
  for (var j = 1; j <= count; j++) xs.push(pixel(left + j * cell));
  var overhangs = map.columns.map(function (name, column) {
    return slanted ? xs[column] + cell / 2 + 0.72 * widest([name]) + 6 : 0;
  });
  var width = Math.max(greatest(overhangs, xs[count]) + FIGURE_MARGIN, 300, room.width);
  var inner = width - 2 * FIGURE_MARGIN;

  var parts = [];
  var top = FIGURE_MARGIN;
  if (map.title) {
    var lines = wrapped(map.title.name, inner / BOLD_WIDENING);
    var tall = LINE_HEIGHT * lines.length;
    parts.push(textLines(width / 2, top + tall / 2, "middle", lines, BOLD_TEXT));
    parts.push(textAt(width / 2, top + tall + 14, "middle", map.title.numbers, { fill: SOFT }));
    top += tall + 24;
  }
  if (map.phenotype) {
    var strip = phenotypeStrip(map.phenotype, xs);
    parts.push(placed(strip, 0, top));
    top += strip.height;
  }
  top += slant;

  var named = cell >= 13;
  var below = 12 + (named && !slanted ? widest(map.columns) + 4 : 0);
  var keys = flowed(map.keys(inner), inner, 28);
  var spare = Math.max(room.height - top - names.height - below - keys.height, 0);
  var rows = names.draw(left - 6, top, spare);
  var ys = rows.edges.map(pixel);
  var bottom = ys[map.rows.length];
  var heads = (named ? map.columns : []).map(function (name, column) {
    var x = xs[column] + cell / 2;
    var turn = slanted
      ? "translate(" + point(x, top - 5) + ") rotate(-45)"
      : "translate(" + point(x + 4, bottom + 6) + ") rotate(-90)";
    var text = textAt(0, 0, slanted ? "start" : "end", escaped(name), { transform: turn });
    return markup("g", { class: "column" }, text);
  });
  parts = parts.concat((map.asDots ? dotGrid : cellGrid)(map, xs, ys), rows.parts, heads, placed(keys, FIGURE_MARGIN, bottom + below));
  var height = bottom + below + keys.height;
  return { width: width, height: height, parts: parts, rows: map.rows, xs: xs, ys: ys };
}

// The key of the colours, then one for each of `notes` and for missing values.
function heatMapKeys(rows, bar, notes) {
  var missing = rows.some(function (row) {
    return row.values.indexOf(null) >= 0;
  });
  var swatch = markup("rect", { y: 1, width: 12, height: 12, fill: MISSING });
  return function (most) {
    var keys = (notes || []).map(function (note) {
      return keyNote(note, most);
    });
    return [bar].concat(keys, missing ? [keyNote("No value", most, swatch)] : []);
  };
}

function zScores(letters) {
  return letters.split("").map(function (letter) {
    return letter === " " ? null : (letter.charCodeAt(0) - "m".charCodeAt(0)) / 5;
  });
}

// given  { genes, rows, samples } as in heat_maps.hpp, a `phenotype`, and any `title` and `notes`
function expressionPicture(given, room) {
  var rows = given.rows.map(function (letters, i) {
    return { name: given.genes[i], values: zScores(letters) };
  });
  var keys = heatMapKeys(rows, signedBar("Expression (z-score)", 2.4, true), given.notes);
  var map = { rows: rows, columns: given.samples, reach: 2.4, keys: keys, leastCell: 2 };
  map.title = given.title;
  map.phenotype = given.phenotype;
  return heatMap(map, room);
}

// given  { rows, columns, keyTitle, notes, signed, isOrdered, asDots }. Effects that are not signed start from 0.
function contrastsPicture(given, room) {
  var reach = Math.max(2, Math.ceil(2 * greatest(magnitudes(given.rows), 0)) / 2);
  var bar = given.signed
    ? signedBar(given.keyTitle, reach)
    : colourBar(given.keyTitle, blueToRed, [[0, "0"], [1, tickText(reach)]]);
  var keys = heatMapKeys(given.rows, bar, given.notes);
  var rows = given.isOrdered ? given.rows : byPeak(given.rows, Math.abs);
  return heatMap({ rows: rows, columns: given.columns, reach: reach, keys: keys, asDots: given.asDots }, room);
}

// given  { rows, columns, keyTitle, leastCell }
function scorePicture(given, room) {
  var sizes = ascending(magnitudes(given.rows));
  var reach = Math.max(Math.ceil(quantile(sizes, 0.98)), 1);
  var bar = signedBar(given.keyTitle, reach, quantile(sizes, 1) > reach);
  var rows = byPeak(given.rows, Number);
  var map = { rows: rows, columns: given.columns, reach: reach, leastCell: given.leastCell };
  map.keys = heatMapKeys(rows, bar);
  return heatMap(map, room);
}

// The charts that give each set a row: the dot plot, the bar chart and the ridge plot.
// Each takes { sets, effectName, effectTitle, genesTitle, positive, negative }. The bar chart lists any
// `columns` after the adjusted p: each is { title, text(set) }, where the text is markup.

var P_COLUMN = 78;

function byFallingEffect(sets) {
  var order = sets.map(function (set, index) {
    return { set: set, index: index, effect: set.effect === null ? -1e300 : set.effect };
  });
  order.sort(function (a, b) {
    return b.effect - a.effect || a.index - b.index;
  });
  return plucked(order, "set");
}

// From 0 or the lowest effect to 0 or the highest, widened to round numbers.
function effectRange(sets) {
  var bounds = boundsOf(known(plucked(sets, "effect")).concat(0));
  if (bounds[0] === bounds[1]) return [0, 1];
  var step = ticks(0, bounds[1] - bounds[0], 10)[1];
  return [step * Math.floor(bounds[0] / step), step * Math.ceil(bounds[1] / step)];
}

// Above the chart, what each side of 0 means.
function directions(given, range, left, right) {
  var sides = [];
  if (given.negative && range[0] < 0) sides.push(["← " + given.negative, left, "start", DOWN]);
  if (given.positive && range[1] > 0) sides.push([given.positive + " →", right, "end", UP]);
  var lines = sides.map(function (side) {
    return wrapped(side[0], ((right - left) / sides.length - 6) / BOLD_WIDENING);
  });
  var height = LINE_HEIGHT * greatest(plucked(lines, "length"), 0);
  var parts = sides.map(function (side, i) {
    return textLines(side[1], height / 2, side[2], lines[i], { "font-weight": "bold", fill: side[3] });
  });
  return { height: height, parts: parts };
}

// As many as there is room to label.
function axisTicks(range, length) {
  var most = Math.min(Math.floor(length / 34), 8);
  var labelWidth = widest(ticks(range[0], range[1], most).map(tickText)) + 14;
  return ticks(range[0], range[1], Math.max(Math.min(most, Math.floor(length / labelWidth)), 2));
}

function decidingText(set) {
  return probability(log10(decidingP(set)), raised).join("");
}

// chart  rows      the sets, from the top
//        range     of the axis, which has the `title`
//        inset     the room to keep between the range and the frame
//        pitch     the least height of a row
//        listsP    whether to list the adjusted p-values on the right
//        keys(most), and draw(set, x, top, bottom), which gives the parts of a row
// The picture also has the `rows`, and their edges, `ys`.
function rowChart(given, chart, room) {
  var listed = chart.listsP ? [{ title: pTitle(given.sets), text: decidingText }].concat(given.columns || []) : [];
  var column = !chart.listsP ? 6 : isRobust(given.sets) ? P_COLUMN + 18 : P_COLUMN;
  var ends = listed.map(function (one, i) {
    return i === 0 ? column : (column += BOLD_WIDENING * widest([one.title]) + 22);
  });
  var width = Math.max(room.width || room.usual, 314 + column);
  var inner = width - 2 * FIGURE_MARGIN;
  var names = rowNames(plucked(chart.rows, "name"), 0.52 * (inner - column), chart.pitch);
  var left = FIGURE_MARGIN + names.width + 8;
  var right = width - FIGURE_MARGIN - column;
  var x = scale(chart.range[0], chart.range[1], left + chart.inset, right - chart.inset);

  var sides = directions(given, chart.range, left, right);
  var top = FIGURE_MARGIN + Math.max(sides.height, chart.listsP ? LINE_HEIGHT : 0) + 4;
  var title = wrapped(chart.title, right - left + 2 * column);
  var below = 26 + LINE_HEIGHT * title.length + 10;
  var keys = flowed(chart.keys(inner), inner, 28);
  var spare = Math.max(room.height - top - names.height - 8 - below - keys.height, 0);
  var rows = names.draw(left - 8, top + 4, spare);
  var bottom = rows.edges[chart.rows.length] + 4;

  var parts = [placed(sides, 0, top - 4 - sides.height)].concat(rows.parts);
  axisTicks(chart.range, right - left - 2 * chart.inset).forEach(function (tick) {
    parts.push(
      stroke("M" + point(x(tick), top) + "V" + pixel(bottom), tick === 0 ? GREY : GRID),
      stroke("M" + point(x(tick), bottom) + "v4", INK),
      textAt(x(tick), bottom + 18, "middle", tickText(tick), { class: "tick" })
    );
  });
  listed.forEach(function (one, j) {
    parts.push(textAt(right + ends[j], top - 7, "end", one.title, BOLD_TEXT));
  });
  chart.rows.forEach(function (set, i) {
    var drawn = chart.draw(set, x, rows.edges[i], rows.edges[i + 1]);
    (set.padj === undefined ? [] : listed).forEach(function (one, j) {
      drawn.push(textAt(right + ends[j], (rows.edges[i] + rows.edges[i + 1]) / 2 + 4, "end", one.text(set)));
    });
    parts.push(markup("g", { class: "set" }, drawn.join("")));
  });
  parts.push(
    stroke("M" + point(left, bottom) + "H" + pixel(right), INK),
    textLines((left + right) / 2, bottom + 26 + (LINE_HEIGHT * title.length) / 2, "middle", title),
    placed(keys, FIGURE_MARGIN, bottom + below)
  );
  return { width: width, height: bottom + below + keys.height, parts: parts, rows: chart.rows, ys: rows.edges };
}

// In place of the mark of a set whose effect is not a finite number.
function noEffect(x, range, middle) {
  return [textAt(x(range[0]) + 4, middle + 4, "start", "not defined", { fill: SOFT })];
}

function dotPicture(given, room) {
  var colours = pColours(given.sets);
  var sizes = geneCounts(given.sets, given.genesTitle, 8);
  var range = effectRange(given.sets);
  var chart = { rows: byFallingEffect(given.sets), range: range, inset: 11, pitch: 19 };
  chart.title = given.effectTitle;
  chart.keys = function (most) {
    return colours.keys.concat(sizes.key, significanceKeys(given.sets, most, keyCircle));
  };
  chart.draw = function (set, x, top, bottom) {
    var y = (top + bottom) / 2;
    if (set.effect === null) return noEffect(x, range, y);
    var style = { fill: colours.colourOf(set), stroke: INK, "stroke-width": 0.6 };
    return [
      stroke("M" + point(x(range[0]) - chart.inset, y) + "H" + pixel(x(range[1]) + chart.inset), GRID),
      circleAt(x(set.effect), y, sizes.radiusOf(set), set.significant ? style : set.ifIndependent ? FAINT : HOLLOW),
    ];
  };
  return rowChart(given, chart, room);
}

function keyBox(style) {
  return markup("rect", [{ x: 1, y: 2, width: 12, height: 10 }, style]);
}

function barPicture(given, room) {
  var range = effectRange(given.sets);
  var chart = { rows: byFallingEffect(given.sets), range: range, inset: 6, pitch: 19, listsP: true };
  chart.title = given.effectTitle;
  chart.keys = function (most) {
    return significanceKeys(given.sets, most, keyBox);
  };
  chart.draw = function (set, x, top, bottom) {
    var y = (top + bottom) / 2;
    if (set.effect === null) return noEffect(x, range, y);
    var from = x(Math.min(set.effect, 0));
    var box = { x: pixel(from), y: pixel(y - 6), width: pixel(x(Math.max(set.effect, 0)) - from), height: 12 };
    return [markup("rect", [box, sideStyle(set, set.effect < 0)])];
  };
  return rowChart(given, chart, room);
}

// Also takes the `range` of scores, the density of `all` genes over it, and how many of the sets'
// genes lie `outside` it. A set also has its `density`, `atBottom`, and `edge`: the score at which
// its leading edge begins.
function ridgePicture(given, room) {
  var range = given.range;
  var rows = [{ name: "All genes", density: given.all }].concat(byFallingEffect(given.sets));
  var chart = { rows: rows, range: range, title: "Gene score", inset: 6, pitch: 26, listsP: true };
  chart.keys = function (most) {
    function swatch(colour, x, width) {
      return markup("rect", { x: x, y: 2, width: width, height: 10, fill: colour });
    }
    var outside = counted(given.outside, "gene") + " of these sets beyond the ends of the axis";
    return [
      keyNote("Leading edge", most, swatch(DOWN, 0, 7) + swatch(UP, 7, 7)),
      keyNote("The set's other genes", most, swatch("#d5d9de", 0, 14)),
    ].concat(significanceKeys(given.sets, most, keyBox), given.outside ? [keyNote(outside, most)] : []);
  };
  chart.draw = function (set, x, top, bottom) {
    var last = set.density.length - 1;
    var scoreAt = scale(0, last, range[0], range[1]);
    var y = scale(0, greatest(set.density, 1e-9), bottom - 3, top);
    // The area between two places on the grid, which may lie between its points.
    function area(from, to, style) {
      var corners = [point(x(scoreAt(from)), y(0))];
      for (var at = from; ; at = Math.min(Math.floor(at) + 1, to)) {
        var low = Math.min(Math.floor(at), last - 1);
        var density = set.density[low] + (at - low) * (set.density[low + 1] - set.density[low]);
        corners.push(point(x(scoreAt(at)), y(density)));
        if (at >= to) break;
      }
      return markup("path", [{ d: "M" + corners.join("L") + "V" + pixel(y(0)) + "Z" }, style]);
    }
    var thin = { "stroke-width": 0.7, "stroke-linejoin": "round" };
    var isAll = set.padj === undefined;
    var parts = [markup("g", thin, area(0, last, { fill: isAll ? PALE : "#d5d9de", stroke: GREY }))];
    if (isAll || set.edge === null) return parts;
    var edge = Math.min(Math.max(scale(range[0], range[1], 0, last)(set.edge), 0), last);
    var leading = area(set.atBottom ? 0 : edge, set.atBottom ? edge : last, sideStyle(set, set.atBottom));
    return parts.concat(markup("g", [thin, { class: "leading" }], leading));
  };
  return rowChart(given, chart, room);
}

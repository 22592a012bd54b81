// The enrichment plot, as the text of an SVG document. The page and `permsea report --plot` both
// draw with it, so it uses nothing of a browser's, and only the language that basics.js describes.
// report/ownership.cpp knows a figure by its first tag and its heading.

// Where the panels lie. All the height that they do not need goes to the running sum.
function plotLayout(width, height) {
  return {
    width: width,
    height: height,
    left: 68,
    right: width - 16,
    sumTop: 72,
    sumBottom: height - 200,
    hitsTop: height - 194,
    hitsBottom: height - 168,
    bandBottom: height - 160,
    scoresTop: height - 136,
    scoresBottom: height - 46,
  };
}

var PLOT = plotLayout(620, 462);

function uprightTitle(top, bottom, content) {
  var turn = "translate(16 " + pixel((top + bottom) / 2) + ") rotate(-90)";
  return markup("text", { transform: turn, "text-anchor": "middle", "font-size": 13 }, content);
}

// The name on one line, or on two if it is long and has a gap near or after its middle.
function heading(name, plot) {
  var stretch = plot.width / PLOT.width;
  var from = Math.floor((name.length * 9) / 20);
  var gap = name.length > 56 * stretch ? name.slice(from).search(/[ _]/) : -1;
  var lines = gap < 0 ? [name] : [name.slice(0, from + gap + 1), name.slice(from + gap + 1)];
  var letters = Math.max(lines[0].length, lines[lines.length - 1].length);
  var fitting = (12 * (plot.width - 4)) / (BOLD_WIDENING * widest(lines));
  var size = Math.min(15, (840 * stretch) / letters, fitting);
  var style = { "font-size": pixel(size), "font-weight": "bold" };
  return lines.map(function (text, i) {
    return textAt(plot.width / 2, 38 - 18 * (lines.length - 1 - i), "middle", escaped(text), style);
  });
}

// See probability() for `power`.
function statistics(set, power) {
  var parts = [
    "NES = " + fixed(set.nes),
    "p = " + probability(set.log10p, power).join(""),
    "adjusted p = " + probability(log10(set.padj), power).join(""),
  ];
  if (hasRobustP(set)) parts.splice(1, 2, parts[2], "robust = " + probability(log10(set.robust), power).join(""));
  parts[2] += set.remark || "";
  parts.push(counted(set.hits.length, "gene"));
  return parts.join(", ");
}

// The running sum just before and just after each hit.
function runningSum(scores, hits, exponent) {
  var largest = hits.reduce(function (most, rank) {
    return Math.max(most, Math.abs(scores[rank]));
  }, 0);
  var total = 0;
  var weights = hits.map(function (rank) {
    var weight = largest === 0 ? 1 : Math.pow(Math.abs(scores[rank]) / largest, exponent);
    total += weight;
    return weight;
  });
  var gained = 0;
  return hits.map(function (rank, i) {
    var lost = (rank - i) / (scores.length - hits.length);
    var before = gained / total - lost;
    gained += weights[i];
    return { before: before, after: gained / total - lost };
  });
}

// The axis that holds each of `sums`: its scale `y`, and its `parts` but for the line itself.
function sumAxis(sums, plot) {
  var low = 0;
  var high = 0;
  flattened(sums).forEach(function (step) {
    low = Math.min(low, step.before);
    high = Math.max(high, step.after);
  });
  var margin = Math.max(high - low, 0.01) / 20;
  var y = scale(low - margin, high + margin, plot.sumBottom, plot.sumTop);
  var parts = [uprightTitle(plot.sumTop, plot.sumBottom, "Running enrichment score")];
  var most = Math.min(7, Math.floor((plot.sumBottom - plot.sumTop) / 20));
  ticks(low - margin, high + margin, most).forEach(function (tick) {
    parts.push(
      stroke("M" + point(plot.left, y(tick)) + "H" + plot.right, tick === 0 ? GREY : GRID),
      textAt(plot.left - 8, y(tick) + 4, "end", tickText(tick))
    );
  });
  return { y: y, parts: parts };
}

function sumOutline(hits, steps, x, y, plot) {
  var corners = [point(plot.left, y(0))];
  hits.forEach(function (rank, i) {
    corners.push(point(x(rank), y(steps[i].before)), point(x(rank + 1), y(steps[i].after)));
  });
  return "M" + corners.join("L") + "L" + point(plot.right, y(0));
}

// A tick for each of the set's genes, in `colour` if it is of the leading edge.
function hitMarks(set, x, top, bottom, colour, otherwise) {
  var marks = { leading: [], hits: [] };
  set.hits.forEach(function (rank, i) {
    var leads = (set.es < 0 ? set.hits.length - 1 - i : i) < set.edgeSize;
    marks[leads ? "leading" : "hits"].push("M" + point(x(rank + 0.5), top) + "V" + pixel(bottom));
  });
  return [
    stroke(marks.hits.join(""), otherwise, { class: "hits" }),
    stroke(marks.leading.join(""), colour, { class: "leading" }),
  ];
}

// The running sum, and below it a tick for each of the set's genes.
function setPanel(scores, set, exponent, x, plot) {
  var hits = set.hits;
  var steps = runningSum(scores, hits, exponent);
  var axis = sumAxis([steps], plot);
  var y = axis.y;
  var parts = axis.parts;
  var atBottom = set.es < 0;
  var colour = atBottom ? DOWN : UP;
  if (set.edgeSize > 0 && set.edgeSize <= hits.length) {
    var peak = atBottom ? hits[hits.length - set.edgeSize] : hits[set.edgeSize - 1] + 1;
    var drop = "M" + point(x(peak), y(set.es)) + "V" + plot.hitsTop;
    parts.push(stroke(drop, colour, { "stroke-dasharray": "4 3" }));
  }
  return parts.concat(
    stroke("M" + point(plot.left, plot.sumTop) + "V" + plot.sumBottom, INK),
    textAt(plot.left - 8, plot.hitsBottom - 9, "end", "Genes"),
    hitMarks(set, x, plot.hitsTop, plot.hitsBottom, colour, GREY),
    stroke(sumOutline(hits, steps, x, y, plot), colour, {
      class: "sum",
      "stroke-width": 2,
      "stroke-linejoin": "round",
    })
  );
}

// A strip that is redder where scores are higher and bluer where they are lower.
function colourBand(scores, plot) {
  var pieces = 67;
  var width = (plot.right - plot.left) / pieces;
  function scoreOf(piece) {
    return scores[Math.floor(((piece + 0.5) * scores.length) / pieces)];
  }
  var strongest = Math.max(Math.abs(scoreOf(0)), Math.abs(scoreOf(pieces - 1)), Number.MIN_VALUE);
  var band = "";
  for (var piece = 0; piece < pieces; piece++) {
    band += markup("rect", {
      x: plot.left + piece * width,
      y: plot.hitsBottom,
      width: width,
      height: plot.bandBottom - plot.hitsBottom,
      fill: scoreOf(piece) < 0 ? DOWN : UP,
      opacity: Math.round(100 * (Math.abs(scoreOf(piece)) / strongest)) / 100,
    });
  }
  return markup("g", { "shape-rendering": "crispEdges" }, band);
}

// The ranked list, and what its two ends mean.
function listPanel(scores, contrast, x, plot) {
  var last = scores.length - 1;
  // In units of the largest score, so that no difference of two can overflow.
  var largest = Math.max(Math.abs(scores[0]), Math.abs(scores[last]));
  var unit = largest === 0 ? 1 : Math.min(Math.max(largest, 1e-300), 1e307);
  function scaled(score) {
    return Math.min(Math.max(score / unit, -1), 1);
  }
  var low = Math.min(scaled(scores[last]), 0);
  var high = Math.max(scaled(scores[0]), low === 0 ? 1 : 0);
  var y = scale(low, high, plot.scoresBottom, plot.scoresTop);

  var outline = [point(plot.left, y(0))];
  var points = Math.min(scores.length, Math.floor(plot.right - plot.left));
  for (var i = 0; i < points; i++) {
    var rank = Math.floor((i * last) / (points - 1));
    outline.push(point(x(rank + 0.5), y(scaled(scores[rank]))));
  }
  var area = "M" + outline.join("L") + "H" + plot.right + "V" + pixel(y(0)) + "Z";

  var axes = "M" + point(plot.left, plot.scoresTop) + "V" + plot.scoresBottom + "H" + plot.right;
  var labels = [];
  var most = Math.min(7, scores.length, Math.floor((plot.right - plot.left) / 70));
  ticks(0, scores.length, most).forEach(function (tick) {
    axes += "M" + point(x(tick), plot.scoresBottom) + "v4";
    // A label at the very end is nudged inwards, to stay on the figure.
    var middle = Math.min(x(tick), plot.right - 6);
    labels.push(textAt(middle, plot.scoresBottom + 18, "middle", commas(tick)));
  });
  ticks(low * unit, high * unit, 5).forEach(function (tick) {
    axes += "M" + point(plot.left, y(tick / unit)) + "h-4";
    labels.push(textAt(plot.left - 8, y(tick / unit) + 4, "end", tickText(tick)));
  });

  var needed = BOLD_WIDENING * widest(["← " + contrast.positive + contrast.negative + " →"]);
  var shrunk = (plot.right - plot.left - 16) / needed;
  function end(at, anchor, text, colour) {
    var style = { fill: colour, "font-weight": "bold" };
    if (shrunk < 1) style["font-size"] = Math.floor(120 * shrunk) / 10;
    return textAt(at, plot.bandBottom + 15, anchor, escaped(text), style);
  }
  var centre = (plot.left + plot.right) / 2;
  return [colourBand(scores, plot)].concat(
    markup("path", { d: area, fill: PALE }),
    stroke(axes, INK),
    labels,
    uprightTitle(plot.scoresTop, plot.scoresBottom, "Gene score"),
    textAt(centre, plot.height - 8, "middle", "Rank in the list", { "font-size": 13 }),
    end(plot.left, "start", "← " + contrast.positive, UP),
    end(plot.right, "end", contrast.negative + " →", DOWN)
  );
}

// contrast  { positive, negative, weight }, which keeps its panel: that is two thirds of the work
// scores    of the ranked list, from the top
// set       { name, hits (its ranks, ascending), edgeSize, es, nes, log10p, padj, robust, remark (on those) }
// room      { width, height } to fill, each 0 if it is free
function enrichmentPicture(contrast, scores, set, room) {
  var least = Math.ceil((13 / 12) * widest([statistics(set, String)])) + 8;
  var width = Math.max(Math.round(room.width) || PLOT.width, 400, least);
  var height = Math.round(room.height || Math.max((width * PLOT.height) / PLOT.width, 430));
  var plot = plotLayout(width, Math.max(height, 380));
  var x = scale(0, scores.length, plot.left, plot.right);
  var size = point(plot.width, plot.height);
  contrast.panels = contrast.panels || {};
  contrast.panels[size] = contrast.panels[size] || listPanel(scores, contrast, x, plot);
  var parts = heading(set.name, plot).concat(
    textAt(width / 2, 58, "middle", statistics(set, raised), { "font-size": 13, fill: SOFT }),
    contrast.panels[size],
    setPanel(scores, set, contrast.weight, x, plot)
  );
  return { width: plot.width, height: plot.height, parts: parts };
}

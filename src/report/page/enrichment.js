// The enrichment plot, as the text of an SVG document. The page and `permsea report --plot` both
// draw with it, so it uses nothing of a browser's, and only the language that basics.js describes.
// report/ownership.cpp knows a figure by its first tag and its heading.

var PLOT = {
  width: 620,
  height: 462,
  left: 68,
  right: 604,
  sumTop: 72,
  sumBottom: 262,
  hitsTop: 268,
  hitsBottom: 294,
  bandBottom: 302,
  scoresTop: 326,
  scoresBottom: 416,
};

function pixel(value) {
  return Math.round(10 * value) / 10;
}

function point(x, y) {
  return pixel(x) + " " + pixel(y);
}

// The only way by which a user's text enters the figure.
function escaped(text) {
  return xmlCharacters(text).replace(/[<>&]/g, function (sign) {
    return "&#" + sign.charCodeAt(0) + ";";
  });
}

// `attributes` is an object, or a list of them where their order matters. Nothing is escaped.
function markup(name, attributes, content) {
  var start = "<" + name;
  [].concat(attributes).forEach(function (some) {
    for (var key in some) start += " " + key + '="' + some[key] + '"';
  });
  return content === undefined ? start + "/>" : start + ">" + content + "</" + name + ">";
}

function textAt(x, y, anchor, content, style) {
  return markup("text", [{ x: pixel(x), y: pixel(y) }, { "text-anchor": anchor }, style], content);
}

function stroke(d, colour, style) {
  return markup("path", [{ d: d, stroke: colour, fill: "none" }, style]);
}

function uprightTitle(top, bottom, content) {
  var turn = "translate(16 " + (top + bottom) / 2 + ") rotate(-90)";
  return markup("text", { transform: turn, "text-anchor": "middle", "font-size": 13 }, content);
}

// The name on one line, or on two if it is long and has a gap near or after its middle.
function heading(name) {
  var from = Math.floor((name.length * 9) / 20);
  var gap = name.length > 56 ? name.slice(from).search(/[ _]/) : -1;
  var lines = gap < 0 ? [name] : [name.slice(0, from + gap + 1), name.slice(from + gap + 1)];
  var size = Math.min(15, 840 / Math.max(lines[0].length, lines[lines.length - 1].length));
  var style = { "font-size": pixel(size), "font-weight": "bold" };
  return lines.map(function (text, i) {
    return textAt(PLOT.width / 2, 38 - 18 * (lines.length - 1 - i), "middle", escaped(text), style);
  });
}

function statistics(set) {
  function power(text) {
    return markup("tspan", { dy: -5, "font-size": 9 }, text) + markup("tspan", { dy: 5 }, "\u200B");
  }
  var parts = [
    "NES = " + fixed(set.nes),
    "p = " + probability(set.log10p, power).join(""),
    "adjusted p = " + probability(log10(set.padj), power).join(""),
    counted(set.hits.length, "gene"),
  ];
  return textAt(PLOT.width / 2, 58, "middle", parts.join(", "), { "font-size": 13, fill: SOFT });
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

// The running sum, and below it a tick for each of the set's genes.
function setPanel(scores, set, exponent, x) {
  var hits = set.hits;
  var steps = runningSum(scores, hits, exponent);
  var low = 0;
  var high = 0;
  steps.forEach(function (step) {
    low = Math.min(low, step.before);
    high = Math.max(high, step.after);
  });
  var margin = Math.max(high - low, 0.01) / 20;
  var y = scale(low - margin, high + margin, PLOT.sumBottom, PLOT.sumTop);
  var atBottom = set.es < 0;
  var colour = atBottom ? DOWN : UP;

  var corners = [point(PLOT.left, y(0))];
  var marks = { leading: [], hits: [] };
  hits.forEach(function (rank, i) {
    corners.push(point(x(rank), y(steps[i].before)), point(x(rank + 1), y(steps[i].after)));
    var leads = (atBottom ? hits.length - 1 - i : i) < set.edgeSize;
    var mark = "M" + point(x(rank + 0.5), PLOT.hitsTop) + "V" + PLOT.hitsBottom;
    marks[leads ? "leading" : "hits"].push(mark);
  });
  corners.push(point(PLOT.right, y(0)));

  var parts = [uprightTitle(PLOT.sumTop, PLOT.sumBottom, "Running enrichment score")];
  ticks(low - margin, high + margin, 7).forEach(function (tick) {
    parts.push(
      stroke("M" + point(PLOT.left, y(tick)) + "H" + PLOT.right, tick === 0 ? GREY : GRID),
      textAt(PLOT.left - 8, y(tick) + 4, "end", tickText(tick))
    );
  });
  if (set.edgeSize > 0 && set.edgeSize <= hits.length) {
    var peak = atBottom ? hits[hits.length - set.edgeSize] : hits[set.edgeSize - 1] + 1;
    var drop = "M" + point(x(peak), y(set.es)) + "V" + PLOT.hitsTop;
    parts.push(stroke(drop, colour, { "stroke-dasharray": "4 3" }));
  }
  return parts.concat(
    stroke("M" + point(PLOT.left, PLOT.sumTop) + "V" + PLOT.sumBottom, INK),
    textAt(PLOT.left - 8, PLOT.hitsBottom - 9, "end", "Genes"),
    stroke(marks.hits.join(""), GREY, { class: "hits" }),
    stroke(marks.leading.join(""), colour, { class: "leading" }),
    stroke("M" + corners.join("L"), colour, {
      class: "sum",
      "stroke-width": 2,
      "stroke-linejoin": "round",
    })
  );
}

// A strip that is redder where scores are higher and bluer where they are lower.
function colourBand(scores) {
  var pieces = 67;
  var width = (PLOT.right - PLOT.left) / pieces;
  function scoreOf(piece) {
    return scores[Math.floor(((piece + 0.5) * scores.length) / pieces)];
  }
  var strongest = Math.max(Math.abs(scoreOf(0)), Math.abs(scoreOf(pieces - 1)), Number.MIN_VALUE);
  var band = "";
  for (var piece = 0; piece < pieces; piece++) {
    band += markup("rect", {
      x: PLOT.left + piece * width,
      y: PLOT.hitsBottom,
      width: width,
      height: PLOT.bandBottom - PLOT.hitsBottom,
      fill: scoreOf(piece) < 0 ? DOWN : UP,
      opacity: Math.round(100 * (Math.abs(scoreOf(piece)) / strongest)) / 100,
    });
  }
  return markup("g", { "shape-rendering": "crispEdges" }, band);
}

// The ranked list, and what its two ends mean.
function listPanel(scores, contrast, x) {
  var last = scores.length - 1;
  // In units of the largest score, so that no difference of two can overflow.
  var largest = Math.max(Math.abs(scores[0]), Math.abs(scores[last]));
  var unit = largest === 0 ? 1 : Math.min(Math.max(largest, 1e-300), 1e307);
  function scaled(score) {
    return Math.min(Math.max(score / unit, -1), 1);
  }
  var low = Math.min(scaled(scores[last]), 0);
  var high = Math.max(scaled(scores[0]), low === 0 ? 1 : 0);
  var y = scale(low, high, PLOT.scoresBottom, PLOT.scoresTop);

  var outline = [point(PLOT.left, y(0))];
  var points = Math.min(scores.length, PLOT.right - PLOT.left);
  for (var i = 0; i < points; i++) {
    var rank = Math.floor((i * last) / (points - 1));
    outline.push(point(x(rank + 0.5), y(scaled(scores[rank]))));
  }
  var area = "M" + outline.join("L") + "H" + PLOT.right + "V" + pixel(y(0)) + "Z";

  var axes = "M" + point(PLOT.left, PLOT.scoresTop) + "V" + PLOT.scoresBottom + "H" + PLOT.right;
  var labels = [];
  ticks(0, scores.length, Math.min(7, scores.length)).forEach(function (tick) {
    axes += "M" + point(x(tick), PLOT.scoresBottom) + "v4";
    // A label at the very end is nudged inwards, to stay on the figure.
    var middle = Math.min(x(tick), PLOT.right - 6);
    labels.push(textAt(middle, PLOT.scoresBottom + 18, "middle", commas(tick)));
  });
  ticks(low * unit, high * unit, 5).forEach(function (tick) {
    axes += "M" + point(PLOT.left, y(tick / unit)) + "h-4";
    labels.push(textAt(PLOT.left - 8, y(tick / unit) + 4, "end", tickText(tick)));
  });

  function end(at, anchor, text, colour) {
    var style = { fill: colour, "font-weight": "bold" };
    return textAt(at, PLOT.bandBottom + 15, anchor, escaped(text), style);
  }
  var centre = (PLOT.left + PLOT.right) / 2;
  return [colourBand(scores), markup("path", { d: area, fill: PALE }), stroke(axes, INK)].concat(
    labels,
    uprightTitle(PLOT.scoresTop, PLOT.scoresBottom, "Gene score"),
    textAt(centre, PLOT.height - 8, "middle", "Rank in the list", { "font-size": 13 }),
    end(PLOT.left, "start", "← " + contrast.positive, UP),
    end(PLOT.right, "end", contrast.negative + " →", DOWN)
  );
}

// contrast  { positive, negative, weight }, which keeps its panel: that is two thirds of the work
// scores    of the ranked list, from the top
// set       { name, hits (its ranks, ascending), edgeSize, es, nes, log10p, padj }
function enrichmentSvg(contrast, scores, set) {
  var x = scale(0, scores.length, PLOT.left, PLOT.right);
  contrast.listPanel = contrast.listPanel || listPanel(scores, contrast, x);
  var parts = [markup("rect", { width: PLOT.width, height: PLOT.height, fill: "#fff" })].concat(
    heading(set.name),
    statistics(set),
    contrast.listPanel,
    setPanel(scores, set, contrast.weight, x)
  );
  var root = [
    { xmlns: "http://www.w3.org/2000/svg" },
    { width: PLOT.width },
    { height: PLOT.height, viewBox: "0 0 " + PLOT.width + " " + PLOT.height },
    { "font-family": "Helvetica, Arial, sans-serif", "font-size": 12 },
    { fill: INK },
  ];
  return markup("svg", root, "\n" + parts.join("\n") + "\n") + "\n";
}

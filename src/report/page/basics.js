// What figures are made of: colours, numbers, scales, text and keys.
//
// Like every script that figures/drawer.cpp lists, it also runs in MuJS, which knows only ES5: no
// arrow functions, `let` or template strings. There Number("-2"), toExponential() and patterns that
// match no text go wrong, toPrecision() drops zeros, and sort() is not stable.
//
// A picture is { width, height, parts }, where the parts are pieces of SVG. Text is measured by
// widest(texts), which the page and figures/drawer.cpp each provide.

var INK = "#1c2128";
var SOFT = "#4a535d";
var GREY = "#6b747e";
var PALE = "#aeb5bd";
var GRID = "#e6e9ec";
// Red and blue stay apart in each common kind of colour blindness, and never carry meaning alone.
var UP = "#b2182b";
var DOWN = "#2166ac";

var BOLD_TEXT = { "font-weight": "bold" };
var LINE_HEIGHT = 14;
var FIGURE_MARGIN = 8;

function greatest(values, atLeast) {
  return values.reduce(function (most, value) {
    return value !== null && value > most ? value : most;
  }, atLeast);
}

// [lowest, highest]
function boundsOf(values) {
  var bounds = [Infinity, -Infinity];
  for (var i = 0; i < values.length; i++) {
    bounds[0] = Math.min(bounds[0], values[i]);
    bounds[1] = Math.max(bounds[1], values[i]);
  }
  return bounds;
}

function plucked(items, key) {
  return items.map(function (item) {
    return item[key];
  });
}

function flattened(lists) {
  var all = [];
  lists.forEach(function (list) {
    for (var i = 0; i < list.length; i++) all.push(list[i]);
  });
  return all;
}

// The colour at `share`, from 0 to 1, of the way through evenly spaced [red, green, blue] stops.
function blended(stops, share) {
  var place = Math.min(Math.max(share, 0), 1) * (stops.length - 1);
  var stop = Math.min(Math.floor(place), stops.length - 2);
  var levels = stops[stop].map(function (level, i) {
    return Math.round(level + (stops[stop + 1][i] - level) * (place - stop));
  });
  return "rgb(" + levels.join(",") + ")";
}

var BLUE_TO_RED = [[33, 102, 172], [146, 197, 222], [247, 247, 247], [244, 165, 130], [178, 24, 43]];

// Blue at -1, white at 0, red at 1.
function blueToRed(value) {
  return blended(BLUE_TO_RED, (value + 1) / 2);
}

function commas(count) {
  if (!(Math.abs(count) >= 1000)) return String(count);
  var rest = count % 1000;
  return commas((count - rest) / 1000) + "," + String(1000 + Math.abs(rest)).slice(1);
}

function counted(count, noun) {
  return commas(count) + " " + noun + (count === 1 ? "" : "s");
}

function minus(text) {
  return String(text).replace(/^-/, "−");
}

function fixed(value, digits) {
  return value === null ? "NA" : minus(value.toFixed(digits === undefined ? 2 : digits));
}

function log10(value) {
  return value === null ? null : Math.log10(value);
}

// The parts of "0.042" or of "3.1×10" and power("−12"). It works from the logarithm, which goes on
// where a double would underflow.
function probability(logarithm, power) {
  if (logarithm === null) return ["NA"];
  var exponent = Math.floor(logarithm - Math.log10(0.995));
  if (logarithm >= -3) return [Math.pow(10, logarithm).toFixed(1 - exponent)];
  return [Math.pow(10, logarithm - exponent).toFixed(1) + "×10", power(minus(exponent))];
}

function scale(low, high, from, to) {
  return function (value) {
    return from + ((value - low) / (high - low)) * (to - from);
  };
}

// The multiples of 1, 2 or 5 times a power of ten that cut [low, high] into at most `most` parts.
function ticks(low, high, most) {
  var least = (high - low) / most;
  var power = Math.pow(10, Math.floor(Math.log10(least)));
  var ratio = least / power;
  var step = power * (ratio <= 1 ? 1 : ratio <= 2 ? 2 : ratio <= 5 ? 5 : 10);
  var values = [];
  for (var i = Math.ceil(low / step); i * step <= high && values.length <= most; i++) {
    values.push(i === 0 ? 0 : JSON.parse((i * step).toPrecision(12)));
  }
  return values;
}

// "0.25", "−300" or "2.5e+7"
function tickText(value) {
  var exponent = value === 0 ? 0 : Math.floor(Math.log10(Math.abs(value)) + 1e-9);
  var plain = exponent >= -6 && exponent < 5;
  var mantissa = plain ? value : value / Math.pow(10, exponent);
  var digits = fixed(mantissa, plain ? Math.max(3 - exponent, 1) : 3);
  return digits.replace(/\.?0+$/, "") + (plain ? "" : (exponent > 0 ? "e+" : "e") + exponent);
}

// `text` with U+FFFD for the characters that no XML parser accepts.
function xmlCharacters(text) {
  return text.replace(/[\x01-\x09\x0B-\x1F\uFFFE\uFFFF]/g, "\uFFFD");
}

function pixel(value) {
  return Math.round(10 * value) / 10;
}

function point(x, y) {
  return pixel(x) + " " + pixel(y);
}

// The only way by which a user's text enters a figure.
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

function raised(text) {
  return markup("tspan", { dy: -5, "font-size": 9 }, text) + markup("tspan", { dy: 5 }, "\u200B");
}

// No common font's bold is wider than its regular by more than this.
var BOLD_WIDENING = 1.16;

// `text` in lines of at most `width`, broken between words where that is enough.
function wrapped(text, width) {
  if (widest([text]) <= width) return [text];
  var lines = [""];
  function add(piece) {
    var last = lines[lines.length - 1];
    // The second half of a surrogate pair stays with the first.
    var mayBreak = last !== "" && piece.trim() !== "" && piece.charCodeAt(0) >> 10 !== 0x37;
    if (mayBreak && widest([(last + piece).trim()]) > width) lines.push(piece);
    else lines[lines.length - 1] += piece;
  }
  var words = [""];
  text.split("").forEach(function (letter) {
    words[words.length - 1] += letter;
    if (" _/-".indexOf(letter) >= 0) words.push("");
  });
  words.forEach(function (word) {
    if (widest([word.trim()]) <= width) add(word);
    else word.split("").forEach(add);
  });
  return lines.map(function (some) {
    return some.trim();
  });
}

// Lines of a user's text, centred on the height `middle`.
function textLines(x, middle, anchor, lines, style) {
  var texts = lines.map(function (text, i) {
    var y = middle + LINE_HEIGHT * (i - (lines.length - 1) / 2) + 4;
    return textAt(x, y, anchor, escaped(text), style);
  });
  return texts.join("");
}

// Names for the rows of a figure, wrapped to `most`. It has the `width` and the `height` that they
// take, and draw(right, top, spare), which shares out `spare` height and returns the rows' `edges`
// and the `parts`.
function rowNames(names, most, pitch) {
  var lines = names.map(function (name) {
    return wrapped(name, most);
  });
  var starts = [0];
  lines.forEach(function (own, i) {
    starts.push(starts[i] + (own.length > 1 ? Math.max(pitch, LINE_HEIGHT * own.length + 6) : pitch));
  });
  function draw(right, top, spare) {
    var edges = starts.map(function (start, i) {
      return top + start + (spare * i) / names.length;
    });
    var parts = lines.map(function (own, i) {
      var text = textLines(right, (edges[i] + edges[i + 1]) / 2, "end", own);
      return markup("g", { class: "name" }, text);
    });
    return { edges: edges, parts: parts };
  }
  return { width: widest(flattened(lines)), height: starts[names.length], draw: draw };
}

function placed(picture, x, y) {
  return markup("g", { transform: "translate(" + point(x, y) + ")" }, picture.parts.join("\n"));
}

// One picture of `pictures`, which are set like words in centred lines of at most `width`.
function flowed(pictures, width, gap) {
  var all = { width: width, height: 0, parts: [] };
  var row = [];
  var used = -gap;
  function endRow() {
    var x = (width - used) / 2;
    var tallest = 0;
    row.forEach(function (picture) {
      all.parts.push(placed(picture, x, all.height));
      x += picture.width + gap;
      tallest = Math.max(tallest, picture.height);
    });
    all.height += tallest + 8;
    row = [];
    used = -gap;
  }
  pictures.forEach(function (picture) {
    if (row.length > 0 && used + gap + picture.width > width) endRow();
    row.push(picture);
    used += gap + picture.width;
  });
  if (row.length > 0) endRow();
  return all;
}

// A bar of colourAt(0 to 1). `labels` are [share, markup].
function colourBar(title, colourAt, labels) {
  var steps = 40;
  var length = 160;
  var width = Math.max(length + 44, BOLD_WIDENING * widest([title]));
  var left = (width - length) / 2;
  var bar = [];
  for (var step = 0; step < steps; step++) {
    var x = left + (step * length) / steps;
    // Each piece reaches under the next, so that no seam shows.
    var piece = { x: pixel(x), y: 18, width: pixel(left + length - x), height: 10 };
    bar.push(markup("rect", [piece, { fill: colourAt((step + 0.5) / steps) }]));
  }
  labels.forEach(function (one) {
    var at = left + one[0] * length;
    bar.push(stroke("M" + point(at, 28) + "v3", INK), textAt(at, 44, "middle", one[1]));
  });
  bar.push(textAt(width / 2, 12, "middle", escaped(title), BOLD_TEXT));
  return { width: width, height: 48, parts: [markup("g", { class: "key" }, bar.join(""))] };
}

// For blueToRed(value / reach). `beyond` says that some values lie past the ends.
function signedBar(title, reach, beyond) {
  var low = (beyond ? "≤ " : "") + tickText(-reach);
  var high = (beyond ? "≥ " : "") + tickText(reach);
  return colourBar(title, blended.bind(null, BLUE_TO_RED), [[0, low], [0.5, "0"], [1, high]]);
}

// A remark of at most `most` in width, after a `symbol` of 14 by 14 if there is one.
function keyNote(text, most, symbol) {
  var indent = symbol ? 20 : 0;
  var lines = wrapped(text, most - indent);
  var height = LINE_HEIGHT * lines.length;
  var parts = [symbol || "", textLines(indent, height / 2, "start", lines)];
  return { width: indent + widest(lines), height: height, parts: parts };
}

// `size` has the width and height to show it at, if they are not the picture's own.
function svgDocument(picture, size) {
  var width = pixel(picture.width);
  var height = pixel(picture.height);
  var root = [
    { xmlns: "http://www.w3.org/2000/svg" },
    { width: size ? size.width : width },
    { height: size ? size.height : height, viewBox: "0 0 " + width + " " + height },
    { "font-family": "Helvetica, Arial, sans-serif", "font-size": 12 },
    { fill: INK },
  ];
  var paper = markup("rect", { width: width, height: height, fill: "#fff" });
  return markup("svg", root, "\n" + paper + "\n" + picture.parts.join("\n") + "\n") + "\n";
}

function hasRobustP(set) {
  return typeof set.robust === "number";
}

// The adjusted p by which a set is significant or not.
function decidingP(set) {
  return hasRobustP(set) ? set.robust : set.padj;
}

// Full colour is for significant sets alone.
function sideStyle(set, isNegative) {
  var colour = isNegative ? DOWN : UP;
  return { fill: set.significant ? colour : set.ifIndependent ? "#d5d9de" : "#fff", stroke: colour };
}

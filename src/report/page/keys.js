// The keys that the charts of sets share, in the language that basics.js describes.
// A set here is { name, effect, padj, robust (null if there is no
// robust adjusted p), significant, ifIndependent, genes (their number) }.

function anySignificant(sets) {
  return plucked(sets, "significant").indexOf(true) >= 0;
}

function circleAt(x, y, radius, style) {
  return markup("circle", [{ cx: pixel(x), cy: pixel(y), r: pixel(radius) }, style]);
}

var HOLLOW = { fill: "#fff", stroke: GREY, "stroke-width": 1.2 };
var FAINT = { fill: "#d5d9de", stroke: GREY, "stroke-width": 1.2 };

function keyCircle(style) {
  return circleAt(7, 7, 5, style);
}

function isRobust(sets) {
  return sets.some(hasRobustP);
}

function pTitle(sets) {
  return isRobust(sets) ? "Robust adj. p" : "Adjusted p";
}

// Green through blue to purple. It darkens steadily, so it also reads in grey.
var P_COLOURS = [[149, 216, 64], [41, 175, 127], [40, 125, 142], [64, 71, 136], [68, 1, 84]];

// colourOf(set) and its `keys`, for adjusted p from 0.05 down to the smallest of `sets`.
function pColours(sets) {
  function depth(set) {
    return -Math.log10(Math.max(decidingP(set), 1e-308));
  }
  var deepest = Math.ceil(greatest(sets.map(depth), 2));
  var share = scale(-Math.log10(0.05), deepest, 0, 1);
  function mark(power) {
    return [share(power), power <= 3 ? fixed(Math.pow(10, -power), power) : "10" + raised("−" + power)];
  }
  var labels = [[0, "0.05"], mark(deepest)];
  if (deepest > 2) labels.push(mark(Math.round((deepest + 1.3) / 2)));
  var colourAt = blended.bind(null, P_COLOURS);
  return {
    colourOf: function (set) {
      return colourAt(share(depth(set)));
    },
    keys: anySignificant(sets) ? [colourBar(pTitle(sets), colourAt, labels)] : [],
  };
}

// radiusOf(set), which makes areas proportional to numbers of genes, and its `key`.
function geneCounts(sets, title, greatestRadius) {
  var most = greatest(plucked(sets, "genes"), 1);
  function radius(genes) {
    return Math.max(greatestRadius * Math.sqrt(genes / most), 1.5);
  }
  var counts = ticks(0, most, 8).filter(function (count) {
    return count > 0 && count % 1 === 0;
  });
  if (counts.length > 3) counts = [counts[0], counts[(counts.length - 1) >> 1], counts[counts.length - 1]];
  var width = Math.max(44 * counts.length, BOLD_WIDENING * widest([title]));
  var parts = [textAt(width / 2, 12, "middle", escaped(title), BOLD_TEXT)];
  var below = Math.max(2 * greatestRadius + 29, 44);
  counts.forEach(function (count, i) {
    var x = width / 2 + 44 * (i - (counts.length - 1) / 2);
    parts.push(circleAt(x, (below + 5) / 2, radius(count), { fill: GREY }));
    parts.push(textAt(x, below, "middle", commas(count)));
  });
  return {
    radiusOf: function (set) {
      return radius(set.genes);
    },
    key: { width: width, height: below + 4, parts: parts },
  };
}

// Says what the marks of the sets that are not significant mean. symbol(style) draws one.
function significanceKeys(sets, most, symbol) {
  var keys = [];
  var doubted = sets.filter(function (set) {
    return set.ifIndependent;
  }).length;
  var failed = sets.filter(function (set) {
    return !set.significant && !set.ifIndependent;
  }).length;
  if (doubted > 0) {
    keys.push(keyNote("Not significant: adjusted p ≤ 0.05 only if genes are independent", most, symbol(FAINT)));
  }
  if (failed > 0) {
    var text = failed < sets.length || failed === 1 ? "Not significant" : "None of these sets is significant";
    keys.push(keyNote(text + " (adjusted p > 0.05)", most, symbol(HOLLOW)));
  }
  return keys;
}

// "NES 2.10, adj. p 0.003". See probability() for `power`.
function setNumbers(set, power) {
  var p = (hasRobustP(set) ? ", robust adj. p " : ", adj. p ") + probability(log10(decidingP(set)), power).join("");
  return "NES " + fixed(set.effect) + p + (set.significant ? "" : ", not significant");
}

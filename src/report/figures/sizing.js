// What drawer.cpp calls: draws any figure, at the size that the user asked for.

Math.log10 = hostLog10;

function widest(texts) {
  return Math.ceil(greatest(texts.map(hostWidth), 0));
}

// The plots of one contrast follow each other, and share its panel.
var lastContrast = {};

function setTitle(set) {
  return { name: set.name, numbers: setNumbers(set, raised) };
}

var PICTURES = {
  dot: dotPicture,
  bar: barPicture,
  ridge: ridgePicture,
  curves: curvesPicture,
  network: networkPicture,
  heatmap: contrastsPicture,
  dots: contrastsPicture,
  versus: versusPicture,
  embedding: embeddingPicture,
  course: function (given, room) {
    given.title = setTitle(given.sets[0]);
    return coursePicture(given, room);
  },
  "leading-edge": function (given, room) {
    given.title = setTitle(given.sets[0]);
    var thinned = given.samples.length + " evenly spaced samples of " + commas(given.labelled) + " are shown.";
    given.notes = given.samples.length < given.labelled ? [thinned] : [];
    return expressionPicture(given, room);
  },
  enrichment: function (given, room, scores) {
    if (lastContrast.index !== given.index) lastContrast = given;
    return enrichmentPicture(lastContrast, scores, given.sets[0], room);
  },
  scores: function (given, room) {
    var rows = given.rows.map(function (row) {
      return { name: row.name, values: given.byRow ? standardised(row.values) : row.values };
    });
    return scorePicture({ rows: rows, columns: given.columns, keyTitle: given.keyTitle }, room);
  },
};

// Pictures are laid out for text of 12 units, which is 9 points where a unit is a pixel.
var USUAL_POINTS = 9;
var USUAL_WIDTH = 680; // 180 mm: the two columns of a journal.
var usedPoints = USUAL_POINTS;

function millimetresPerUnit(points) {
  return ((points / 12) * 25.4) / 72;
}

// `width` and `height` are in millimetres, or 0 if free. The text shrinks until the picture fits.
function draw(kind, json, scores, width, height, points) {
  var given = JSON.parse(json);
  for (usedPoints = points; ; usedPoints /= Math.max(Math.sqrt(excess), 1.02)) {
    var unit = millimetresPerUnit(usedPoints);
    var room = { width: width / unit, height: height / unit, usual: USUAL_WIDTH };
    var picture = PICTURES[kind](given, room, scores);
    // Pictures round their sizes to whole units.
    var excess = Math.max(width && (picture.width - 1) / room.width, height && (picture.height - 1) / room.height);
    if (!(excess > 1)) break;
  }
  if (!width && !height && points === USUAL_POINTS) return svgDocument(picture);
  picture.width = room.width || picture.width;
  picture.height = room.height || picture.height;
  function length(units) {
    return Math.round(100 * units * unit) / 100 + "mm";
  }
  return svgDocument(picture, { width: length(picture.width), height: length(picture.height) });
}

// Each set's effect in one contrast against that in another.

var VERSUS_COLOURS = [PALE, "#0072b2", "#e69f00", "#009e73"];

// given  { names, effectName, points }. A point has x, y, any name, and a kind: 1 if it is significant
//        in the first contrast, plus 2 if in the second.
function versusPicture(given, room) {
  var points = given.points;
  var width = Math.max(Math.round(room.width) || 520, 320);
  var values = plucked(points, "x").concat(plucked(points, "y"));
  var high = 1.08 * greatest(values.map(Math.abs), 1);
  var low = boundsOf(values)[0] < 0 ? -high : 0;
  var kinds = ["in neither", "only in " + given.names[0], "only in " + given.names[1], "in both"];
  var labelled = points.filter(function (one) {
    return one.name;
  });
  var notes = [3, 1, 2, 0].map(function (kind) {
    var count = points.filter(function (one) {
      return one.kind === kind;
    }).length;
    return keyNote("Significant " + kinds[kind] + ": " + commas(count), width - 84, keyCircle({ fill: VERSUS_COLOURS[kind] }));
  });
  labelled.forEach(function (one, i) {
    notes.push(keyNote(i + 1 + ". " + one.name, width - 84));
  });
  var keys = flowed(notes, width - 84, 28);
  var bottom = Math.max(room.height ? Math.round(room.height) - 48 - keys.height : width - 72, 200);
  var x = scale(low, high, 68, width - 16);
  var y = scale(low, high, bottom, 12);
  var parts = [stroke("M" + point(x(low), y(low)) + "L" + point(x(high), y(high)), GREY, { "stroke-dasharray": "4 3" })];
  ticks(low, high, 7).forEach(function (tick) {
    var lines = "M" + point(x(tick), y(low)) + "V" + y(high) + "M" + point(x(low), y(tick)) + "H" + x(high);
    parts.push(stroke(lines, tick === 0 ? GREY : GRID));
    parts.push(textAt(x(tick), bottom + 16, "middle", tickText(tick)), textAt(60, y(tick) + 4, "end", tickText(tick)));
  });
  parts.push(textAt((52 + width) / 2, bottom + 35, "middle", escaped(given.effectName + " in " + given.names[0]), { "font-size": 13 }));
  parts.push(uprightTitle(12, bottom, escaped(given.effectName + " in " + given.names[1])));
  VERSUS_COLOURS.forEach(function (colour, kind) {
    points.forEach(function (one) {
      if (one.kind === kind) parts.push(circleAt(x(one.x), y(one.y), kind ? 3.5 : 2.5, { class: "set", fill: colour }));
    });
  });
  labelled.forEach(function (one, i) {
    parts.push(textAt(x(one.x) + 5, y(one.y) - 4, "start", String(i + 1)));
  });
  return { width: width, height: bottom + 48 + keys.height, parts: parts.concat(placed(keys, 68, bottom + 48)) };
}

// How a set's leading genes run through the levels of an F-test. The page and `permsea report
// --figure course` both draw with this, in the language that basics.js describes.

// Genes that move against each other would cancel in one mean, so they are parted by their first
// principal component. Its sign is that of the main course from its first level to its farthest.
function oppositeCourses(courses) {
  function along(course, other) {
    return course.reduce(function (sum, value, i) {
      return sum + value * other[i];
    }, 0);
  }
  function towards(main) {
    var next = main.map(function (unused, i) {
      return courses.reduce(function (sum, course) {
        return sum + along(course, main) * course[i];
      }, 0);
    });
    var length = Math.sqrt(along(next, next)) || 1;
    return next.map(function (value) {
      return value / length;
    });
  }
  var main = courses[0];
  for (var step = 0; step < 8; step++) main = towards(main);
  var rises = main.reduce(function (most, value) {
    return Math.abs(value - main[0]) > Math.abs(most) ? value - main[0] : most;
  }, 0);
  return [true, false].map(function (isUp) {
    return courses.filter(function (course) {
      return along(course, main) * rises >= 0 === isUp;
    });
  });
}

// given  { rows } as in heat_maps.hpp, a `phenotype` with labels and levels, and any `title`
function coursePicture(given, room) {
  var levels = given.phenotype.levels;
  var courses = given.rows.map(function (letters) {
    var byLevel = [];
    zScores(letters).forEach(function (score, i) {
      var level = given.phenotype.labels[i];
      byLevel[level] = byLevel[level] || [];
      byLevel[level].push(score);
    });
    return levels.map(function (unused, level) {
      return meanOf(byLevel[level] || []);
    });
  });
  var width = Math.max(Math.round(room.width) || PLOT.width, 400, 100 + 14 * levels.length);
  var x = scale(-0.4, levels.length - 0.6, PLOT.left, width - 16);
  var turned = widest(levels) + 6 > x(1) - x(0);
  var below = (turned ? widest(levels) + 16 : 28) + 26;
  var height = Math.max(Math.round(room.height) || 300 + below, 200 + below);
  var top = given.title ? PLOT.sumTop : 14;
  var y = scale(-2.5, 2.5, height - below, top);
  var parts = [uprightTitle(top, y(-2.5), "Mean expression (z-score)")];
  if (given.title) {
    parts = parts.concat(heading(given.title.name, { width: width }), textAt(width / 2, 58, "middle", given.title.numbers, { fill: SOFT }));
  }
  ticks(-2.5, 2.5, 6).forEach(function (tick) {
    parts.push(stroke("M" + point(PLOT.left, y(tick)) + "H" + (width - 16), tick === 0 ? GREY : GRID));
    parts.push(textAt(PLOT.left - 8, y(tick) + 4, "end", tickText(tick)));
  });
  levels.forEach(function (level, i) {
    var turn = "translate(" + point(x(i) + 4, y(-2.5) + 6) + ") rotate(-90)";
    parts.push(turned ? textAt(0, 0, "end", escaped(level), { transform: turn }) : textAt(x(i), y(-2.5) + 18, "middle", escaped(level)));
  });
  // "A / 6h" and "B / 0h" are of different courses, so no line joins them.
  function series(i) {
    return levels[i].split(" / ").slice(0, -1).join();
  }
  function outline(course) {
    return course.reduce(function (d, value, i) {
      var joins = i > 0 && course[i - 1] !== null && series(i) === series(i - 1);
      return value === null ? d : d + (joins ? "L" : "M") + point(x(i), y(value));
    }, "");
  }
  oppositeCourses(courses).forEach(function (genes, side) {
    if (genes.length === 0) return;
    var colour = [UP, DOWN][side];
    var means = levels.map(function (unused, i) {
      return meanOf(plucked(genes, i));
    });
    var key = "Mean of the " + counted(genes.length, "gene") + " going " + ["up", "down"][side];
    parts.push(
      stroke(genes.map(outline).join(""), colour, { opacity: 0.25 }),
      stroke(outline(means), colour, { class: "mean", "stroke-width": 3 }),
      textAt([PLOT.left, width - 16][side], height - 10, ["start", "end"][side], key, { fill: colour, "font-weight": "bold" })
    );
  });
  return { width: width, height: height, parts: parts };
}

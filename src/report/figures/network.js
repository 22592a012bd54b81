// The network of sets that share genes. Nothing in its layout is random, and no two names overlap:
// each connected part is spread out by its distances, and then its sets take the nearest free places.

// Between every two sets, the length of the shortest way along links. Stronger links are shorter.
function linkDistances(count, links) {
  var far = [];
  for (var i = 0; i < count; i++) {
    far.push([]);
    for (var j = 0; j < count; j++) far[i].push(i === j ? 0 : Infinity);
  }
  links.forEach(function (link) {
    far[link.from][link.to] = far[link.to][link.from] = 1.4 - link.strength;
  });
  far.forEach(function (fromVia, via) {
    far.forEach(function (row) {
      if (row[via] === Infinity) return;
      for (var to = 0; to < count; to++) row[to] = Math.min(row[to], row[via] + fromVia[to]);
    });
  });
  return far;
}

// The connected parts, largest first. Each is a list of { index }.
function connectedParts(far) {
  var parts = [];
  far.forEach(function (row, first) {
    var nodes = [];
    row.forEach(function (distance, index) {
      if (distance < Infinity) nodes.push({ index: index });
    });
    if (nodes[0].index === first) parts.push(nodes);
  });
  return parts.sort(function (a, b) {
    return b.length - a.length || a[0].index - b[0].index;
  });
}

// Gives each node an x and a y whose distances come near to `far`, by stress majorisation.
function spreadOut(nodes, far) {
  nodes.forEach(function (node, i) {
    node.x = Math.sqrt(i) * Math.cos(2.4 * i);
    node.y = Math.sqrt(i) * Math.sin(2.4 * i);
  });
  function move(node) {
    var x = 0;
    var y = 0;
    var total = 0;
    for (var i = 0; i < nodes.length; i++) {
      var other = nodes[i];
      if (other === node) continue;
      var wanted = far[node.index][other.index];
      var dx = node.x - other.x;
      var dy = node.y - other.y;
      var stretch = wanted / (Math.sqrt(dx * dx + dy * dy) || 1);
      var weight = 1 / (wanted * wanted);
      x += weight * (other.x + stretch * dx);
      y += weight * (other.y + stretch * dy);
      total += weight;
    }
    node.x = x / total;
    node.y = y / total;
  }
  for (var round = 0; round < 60 && nodes.length > 1; round++) nodes.forEach(move);
}

function extent(items, start, size) {
  var low = Infinity;
  var high = -Infinity;
  items.forEach(function (item) {
    low = Math.min(low, item[start]);
    high = Math.max(high, item[start] + (size ? item[size] : 0));
  });
  return { low: low, size: high - low };
}

// Sets box.left and box.top, as near to (x, y) as `width` and the boxes in `taken` allow.
function settle(box, x, y, taken, width) {
  function collides(other) {
    return (
      box.left < other.left + other.width &&
      other.left < box.left + box.width &&
      box.top < other.top + other.height &&
      other.top < box.top + box.height
    );
  }
  for (var radius = 0; ; radius += 8) {
    for (var turn = 0; turn < (radius === 0 ? 1 : 16); turn++) {
      var left = x + 1.6 * radius * Math.cos((turn * Math.PI) / 8);
      box.left = Math.min(Math.max(left, 0), width - box.width);
      box.top = y + radius * Math.sin((turn * Math.PI) / 8);
      if (!taken.some(collides)) return taken.push(box);
    }
  }
}

// Places the boxes of `nodes` from (0, 0), within `width`, and returns the size that they take.
function arrange(nodes, boxes, width) {
  var own = nodes.map(function (node) {
    return boxes[node.index];
  });
  var area = 0;
  own.forEach(function (box) {
    area += 1.5 * box.width * box.height;
  });
  var xs = extent(nodes, "x");
  var ys = extent(nodes, "y");
  var boxWidth = greatest(plucked(own, "width"), 0);
  var wide = Math.min(Math.sqrt(2 * area), width);
  var across = Math.max(wide - boxWidth, 0);
  var down = Math.max(area / wide - greatest(plucked(own, "height"), 0), 0);
  var taken = [];
  nodes.forEach(function (node, i) {
    var x = (width - across - own[i].width) / 2 + (across * (node.x - xs.low)) / (xs.size || 1);
    settle(own[i], x, (down * (node.y - ys.low)) / (ys.size || 1), taken, width);
  });
  var lefts = extent(own, "left", "width");
  var tops = extent(own, "top", "height");
  own.forEach(function (box) {
    box.left -= lefts.low;
    box.top -= tops.low;
  });
  return { width: lefts.size, height: tops.size };
}

function linkStyle(strength) {
  return { "stroke-width": pixel(4 * strength), "stroke-linecap": "round" };
}

function linkKey() {
  var title = "Shared genes (Jaccard)";
  var width = BOLD_WIDENING * widest([title]);
  var parts = [textAt(width / 2, 12, "middle", title, BOLD_TEXT)];
  [0.2, 0.5, 1].forEach(function (strength, i) {
    var x = width / 2 + 44 * (i - 1);
    parts.push(stroke("M" + point(x - 14, 24) + "h28", PALE, linkStyle(strength)));
    parts.push(textAt(x, 44, "middle", String(strength)));
  });
  return { width: width, height: 48, parts: parts };
}

// By effect if that has a direction, and otherwise by adjusted p.
function nodeColours(given, most) {
  if (!given.positive) return pColours(given.sets);
  var reach = Math.max(Math.ceil(2 * greatest(known(plucked(given.sets, "effect")).map(Math.abs), 0)) / 2, 2);
  return {
    colourOf: function (set) {
      return set.effect === null ? MISSING : blueToRed(set.effect / reach);
    },
    keys: anySignificant(given.sets) ? [signedBar(given.effectName, reach)] : [],
    notes: [keyNote("Red: " + given.positive + ". Blue: " + given.negative + ".", most)],
  };
}

// Takes what the row charts do, and the `links`, each { from, to, strength }.
function networkPicture(given, room) {
  var sets = given.sets;
  if (!given.parts) {
    var far = linkDistances(sets.length, given.links);
    given.parts = connectedParts(far);
    given.parts.forEach(function (nodes) {
      spreadOut(nodes, far);
    });
  }
  var width = Math.max(room.width || room.usual, 320);
  var inner = width - 2 * FIGURE_MARGIN;
  var colours = nodeColours(given, inner);
  var sizes = geneCounts(sets, given.genesTitle, 13);
  var boxes = sets.map(function (set) {
    var lines = wrapped(set.name, set.name.length > 44 ? 170 : 130);
    var radius = sizes.radiusOf(set);
    var height = 2 * radius + LINE_HEIGHT * lines.length + 12;
    return { lines: lines, radius: radius, width: Math.max(widest(lines), 26) + 10, height: height };
  });
  function centre(index) {
    var box = boxes[index];
    return { x: box.left + box.width / 2, y: box.top + box.radius + 1 };
  }
  function node(index) {
    var box = boxes[index];
    var at = centre(index);
    var tall = LINE_HEIGHT * box.lines.length;
    var top = at.y + box.radius + 2;
    var set = sets[index];
    var rim = !given.positive || set.effect === null ? GREY : set.effect < 0 ? DOWN : UP;
    var style = set.significant
      ? { fill: colours.colourOf(set), stroke: INK, "stroke-width": 0.6 }
      : { fill: set.ifIndependent ? FAINT.fill : "#fff", stroke: rim, "stroke-width": 1.2 };
    // Links fade where they pass behind a name.
    var veil = { x: pixel(box.left + 3), y: pixel(top), width: pixel(box.width - 6), height: tall };
    var parts = [
      markup("rect", [veil, { fill: "#fff", "fill-opacity": 0.7 }]),
      circleAt(at.x, at.y, box.radius, style),
      markup("g", { class: "name" }, textLines(at.x, top + tall / 2, "middle", box.lines)),
    ];
    return markup("g", { class: "set" }, parts.join(""));
  }
  var pictures = given.parts.map(function (nodes) {
    var picture = arrange(nodes, boxes, inner);
    var members = plucked(nodes, "index");
    picture.parts = [];
    given.links.forEach(function (link) {
      if (members.indexOf(link.from) < 0) return;
      var ends = [centre(link.from), centre(link.to)];
      var d = "M" + point(ends[0].x, ends[0].y) + "L" + point(ends[1].x, ends[1].y);
      picture.parts.push(markup("path", [{ class: "link", d: d, stroke: PALE }, linkStyle(link.strength)]));
    });
    picture.parts = picture.parts.concat(members.map(node));
    return picture;
  });
  var all = flowed(pictures, inner, 12);
  var keys = colours.keys.concat(
    sizes.key,
    given.links.length > 0 ? [linkKey()] : [],
    colours.notes || [],
    significanceKeys(sets, inner, keyCircle)
  );
  var below = flowed(keys, inner, 24);
  var height = Math.max(FIGURE_MARGIN + all.height + 6 + below.height, room.height);
  var parts = [
    placed(all, FIGURE_MARGIN, (FIGURE_MARGIN + height - below.height - all.height) / 2),
    placed(below, FIGURE_MARGIN, height - below.height),
  ];
  return { width: width, height: height, parts: parts };
}

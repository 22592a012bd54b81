// Elements and drawings. Text enters the page only as text nodes, through here, or escaped, in a
// picture of basics.js.

const byId = (id) => document.getElementById(id);

const data = JSON.parse(byId("data").textContent);

// Attributes and children that are false or missing are skipped; a function is an event handler.
function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== false && value !== undefined) element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) {
    if (child || child === 0) element.append(child);
  }
  return element;
}

const html = (tag, attributes, ...children) =>
  build(document.createElement(tag), attributes, children);

function fill(element, ...children) {
  element.replaceChildren();
  return build(element, {}, children);
}

const plainButton = (content, click) => html("button", { type: "button", class: "plain", click }, content);
const option = (value, text) => html("option", { value }, text);

const capitalised = (text) => text[0].toUpperCase() + text.slice(1);
const shortened = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);

const htmlPower = (text) => html("sup", {}, text);
const htmlProbability = (logarithm) => probability(logarithm, htmlPower);

const ruler = document.createElement("canvas").getContext("2d");
ruler.font = "12px Helvetica, Arial, sans-serif";
const widest = (texts) => Math.ceil(Math.max(0, ...texts.map((t) => ruler.measureText(t).width)));

const bottomAxis = (x, y, low, high, title) => [
  stroke(`M${point(x(low), y)}H${pixel(x(high))}`, INK),
  ...ticks(low, high, 9).flatMap((tick) => [
    stroke(`M${point(x(tick), y)}v4`, INK),
    textAt(x(tick), y + 18, "middle", minus(tick)),
  ]),
  textAt(x((low + high) / 2), y + 37, "middle", escaped(title), { "font-size": 13 }),
];

const tooltip = (text) => markup("title", {}, escaped(text));

// Makes part of a drawing work as a button.
const pressable = (name, action) => ({
  role: "button",
  tabindex: 0,
  "aria-label": name,
  click: action,
  keydown(event) {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    action();
  },
});

// A picture as an element. Each of `targets` is { xs, ys, tip, action }: a box that answers a click.
// One that has a `name` is also a button for the keyboard.
function drawing(picture, targets = []) {
  const boxes = targets.map(({ xs, ys, tip }) => {
    const box = { x: xs[0], y: ys[0], width: xs[1] - xs[0], height: ys[1] - ys[0], "fill-opacity": 0 };
    return markup("g", { class: "target" }, tooltip(tip) + markup("rect", box));
  });
  const text = svgDocument({ ...picture, parts: [...picture.parts, ...boxes] });
  const element = document.adoptNode(new DOMParser().parseFromString(text, "image/svg+xml").documentElement);
  element.querySelectorAll(".target").forEach((box, i) => {
    const { name, action } = targets[i];
    build(box, name === undefined ? { click: action } : pressable(name, action), []);
  });
  return element;
}

// Each row of a rowChart() or a heatMap() as a target. It is named by nameOf(row).
const rowTargets = (picture, choose, nameOf = (row) => row.fullName) =>
  picture.rows.map((row, i) => ({
    xs: [0, picture.width],
    ys: picture.ys.slice(i),
    tip: row.fullName,
    name: nameOf(row),
    action: () => choose(row),
  }));

function svgUrl(picture) {
  const text = xmlCharacters(new XMLSerializer().serializeToString(picture));
  return `data:image/svg+xml;charset=utf-8,${encodeURIComponent(text)}`;
}

// At four times the size on screen, which is enough for print.
async function pngUrl(picture) {
  const image = html("img", { src: svgUrl(picture) });
  await image.decode();
  const canvas = html("canvas", { width: 4 * image.width, height: 4 * image.height });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.toDataURL("image/png");
}

// `picture` with its caption, and buttons that save it.
function figure(id, name, picture, caption) {
  picture.setAttribute("role", picture.querySelector("[role=button]") ? "group" : "img");
  picture.setAttribute("aria-label", name);
  const stem = name.replace(/[^\w.-]+/g, "_").slice(0, 100);
  const saver = (format, url) => {
    const download = `${stem}.${format.toLowerCase()}`;
    const click = async () => html("a", { download, href: await url(picture) }).click();
    return html("button", { type: "button", class: "small", click }, `Save ${format}`);
  };
  const savers = html("span", { class: "controls" }, saver("SVG", svgUrl), saver("PNG", pngUrl));
  return html("figure", { id }, picture, html("figcaption", {}, caption, savers));
}

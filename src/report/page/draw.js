// Elements and drawings. Text enters the page only as text nodes, through here, or escaped, in the
// enrichment plot.

const byId = (id) => document.getElementById(id);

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
const svg = (tag, attributes, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function fill(element, ...children) {
  element.replaceChildren();
  return build(element, {}, children);
}

const capitalised = (text) => text[0].toUpperCase() + text.slice(1);
const shortened = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);

const htmlPower = (text) => html("sup", {}, text);
const svgPower = (text) => [
  svg("tspan", { dy: -5, "font-size": 9 }, text),
  svg("tspan", { dy: 5 }, "\u200B"),
];

const htmlProbability = (logarithm) => probability(logarithm, htmlPower);

// Blue at -1, white at 0, red at 1.
function diverging(value) {
  const strength = Math.min(Math.abs(value), 1);
  const [middle, end] =
    value < 0 ? [[146, 197, 222], [33, 102, 172]] : [[244, 165, 130], [178, 24, 43]];
  const [from, to] = strength < 0.5 ? [[247, 247, 247], middle] : [middle, end];
  const part = strength < 0.5 ? 2 * strength : 2 * strength - 1;
  return `rgb(${from.map((level, i) => Math.round(level + (to[i] - level) * part))})`;
}

const label = (x, y, anchor, text, more = {}) =>
  svg("text", { x, y, "text-anchor": anchor, ...more }, text);
const line = (d, stroke, more = {}) => svg("path", { d, stroke, fill: "none", ...more });

const ruler = document.createElement("canvas").getContext("2d");
ruler.font = "12px Helvetica, Arial, sans-serif";
const widest = (texts) => Math.ceil(Math.max(0, ...texts.map((t) => ruler.measureText(t).width)));

// Styled by attributes alone, so that it looks the same once saved.
const drawing = (width, height, ...children) =>
  svg(
    "svg",
    {
      width,
      height,
      viewBox: `0 0 ${width} ${height}`,
      "font-family": "Helvetica, Arial, sans-serif",
      "font-size": 12,
      fill: INK,
    },
    svg("rect", { width, height, fill: "#fff" }),
    children,
  );

const bottomAxis = (x, y, low, high, title) => [
  line(`M${x(low)} ${y}H${x(high)}`, INK),
  ticks(low, high, 9).map((tick) => [
    line(`M${x(tick)} ${y}v4`, INK),
    label(x(tick), y + 18, "middle", minus(tick)),
  ]),
  label(x((low + high) / 2), y + 37, "middle", title, { "font-size": 13 }),
];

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

// Colours, numbers and scales. Like enrichment.js, this file also runs in MuJS, which knows only
// ECMAScript 5: no arrow functions, `let` or template strings. There Number("-2"), toExponential()
// and patterns that match no text go wrong, and toPrecision() drops zeros.

var INK = "#1c2128";
var SOFT = "#4a535d";
var GREY = "#6b747e";
var PALE = "#aeb5bd";
var GRID = "#e6e9ec";
// Red and blue stay apart in each common kind of colour blindness, and never carry meaning alone.
var UP = "#b2182b";
var DOWN = "#2166ac";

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

// Works on numbers, and puts them into words.
const clamp = (value, low, high) => Math.max(low, Math.min(value, high));
const least = (values) => values.reduce((a, b) => Math.min(a, b), Infinity);
const greatest = (values) => values.reduce((a, b) => Math.max(a, b), -Infinity);
const distinct = (values) => [...new Set(values)];

const figure = (value) => (Number.isFinite(value) ? value.toFixed(Math.abs(value) < 2 ? 4 : 2) : "\u2013");
const brief = (value) => String(Number(value.toPrecision(4)));
const whole = (value) => Math.round(value).toLocaleString("en");
const amount = (value) => (!value ? "\u2013" : value >= 100 ? whole(value) : value.toPrecision(3));
const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
const sizeOf = ({ width, height }) => (width ? `${width}\u00d7${height}` : "various");

function clock(time, decimals = 2) {
  const rounded = Number(time.toFixed(decimals)), minutes = Math.floor(rounded / 60);
  const rest = (rounded % 60).toFixed(decimals).padStart(decimals ? decimals + 3 : 2, "0");
  if (minutes < 60) return `${minutes}:${rest}`;
  return `${Math.floor(minutes / 60)}:${String(minutes % 60).padStart(2, "0")}:${rest}`;
}

// The first index at which a rising list reaches `value`, or its length.
function indexFrom(list, value) {
  let low = 0, high = list.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (list[middle] < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

"use strict";
const $ = (id) => document.getElementById(id);
const data = JSON.parse($("data").textContent);
const COLOURS = ["#2f7ed8", "#e8702a", "#1fa187", "#c2459b", "#8b6bd6", "#b59a00", "#d64550", "#6b7f8f"];
const MARGIN = { left: 46, right: 12, top: 8, bottom: 26 };
const MIN_ROWS_SHOWN = 4;

function floats(base64) {
  const text = atob(base64), bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new Float32Array(bytes.buffer);
}

const seconds = floats(data.seconds), lastRow = seconds.length - 1;
data.encodes.forEach((encode, i) => {
  encode.colour = COLOURS[i % COLOURS.length];
  for (const metric of encode.metrics) metric.scores = floats(metric.scores);
});
const mainMetric = data.encodes[0].metrics.findIndex((metric) => metric.main);
let shown = mainMetric;
let view = { from: 0, to: Math.max(lastRow, 1) }; // in rows

// Strings become text nodes, never markup.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function swatch(encode) {
  const dot = element("span", { className: "swatch" });
  dot.style.background = encode.colour;
  return dot;
}

const figure = (value) => (Number.isFinite(value) ? value.toFixed(Math.abs(value) < 2 ? 4 : 2) : "-");

function clock(time, decimals) {
  const rounded = Number(time.toFixed(decimals)), minutes = Math.floor(rounded / 60);
  const rest = (rounded % 60).toFixed(decimals).padStart(decimals ? decimals + 3 : 2, "0");
  if (minutes < 60) return `${minutes}:${rest}`;
  return `${Math.floor(minutes / 60)}:${String(minutes % 60).padStart(2, "0")}:${rest}`;
}

function roundSteps(low, high, count) {
  const rough = (high - low) / count, power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough * 0.999), steps = [];
  for (let i = Math.ceil(low / step); i * step <= high; i++) steps.push(Number((i * step).toPrecision(10)));
  return steps;
}

// Clears a canvas and draws the score axis for these values.
function startChart(canvas, values) {
  const ratio = window.devicePixelRatio || 1, { clientWidth: width, clientHeight: height } = canvas;
  canvas.width = width * ratio;
  canvas.height = height * ratio;
  const pen = canvas.getContext("2d"), style = getComputedStyle(document.documentElement);
  pen.scale(ratio, ratio);
  pen.font = "12px system-ui, sans-serif";
  pen.fillStyle = style.getPropertyValue("--quiet");
  pen.strokeStyle = style.getPropertyValue("--line");
  pen.lineJoin = "round";
  const finite = values.filter(Number.isFinite);
  let low = finite.reduce((a, b) => Math.min(a, b), finite[0] ?? 0);
  let high = finite.reduce((a, b) => Math.max(a, b), low);
  const pad = (high - low) * 0.06 || 0.5;
  [low, high] = [low - pad, high + pad];
  const bottom = height - MARGIN.bottom, across = width - MARGIN.left - MARGIN.right;
  const y = (value) => bottom - ((value - low) / (high - low)) * (bottom - MARGIN.top);
  pen.textAlign = "right";
  for (const step of roundSteps(low, high, 7)) {
    pen.fillText(step, MARGIN.left - 6, y(step) + 4);
    pen.strokeRect(MARGIN.left, Math.round(y(step)) + 0.5, across, 0);
  }
  pen.textAlign = "center";
  const label = (text, x) => pen.fillText(text, Math.min(x, width - pen.measureText(text).width / 2), height - 7);
  return { pen, y, label, across, x: (share) => MARGIN.left + share * across };
}

// At most one point for each pixel column, with its extremes, so that no dip is lost.
function columnsOf(scores, pixels) {
  const first = Math.ceil(view.from), end = Math.min(Math.floor(view.to) + 1, scores.length);
  const size = Math.max(1, Math.ceil((view.to - view.from) / pixels)), columns = [];
  for (let row = first; row < end; row += size) {
    const column = { row, low: Infinity, high: -Infinity, mean: 0 }, stop = Math.min(row + size, end);
    for (let i = row; i < stop; i++) {
      column.low = Math.min(column.low, scores[i]);
      column.high = Math.max(column.high, scores[i]);
      column.mean += scores[i] / (stop - row);
    }
    columns.push(column);
  }
  return columns;
}

function drawTime() {
  const lines = data.encodes.map((encode) => columnsOf(encode.metrics[shown].scores, $("time").clientWidth));
  const chart = startChart($("time"), lines.flat().flatMap((column) => [column.low, column.high]));
  const { pen } = chart, x = (row) => chart.x((row - view.from) / (view.to - view.from));
  const span = seconds[Math.min(Math.floor(view.to), lastRow)] - seconds[Math.ceil(view.from)];
  for (const row of roundSteps(view.from, view.to, Math.max(2, chart.across / 90))) {
    if (Number.isInteger(row) && row <= lastRow) chart.label(clock(seconds[row], span < 30 ? 2 : 0), x(row));
  }
  data.encodes.forEach((encode, i) => {
    pen.fillStyle = encode.colour + "48";
    pen.strokeStyle = encode.colour;
    pen.lineWidth = 1.5;
    pen.beginPath();
    for (const { row, low, high, mean } of lines[i]) {
      if (high > low) pen.fillRect(x(row) - 0.5, chart.y(high), 1, chart.y(low) - chart.y(high));
      if (lines[i].length === 1) pen.arc(x(row), chart.y(mean), 2, 0, 7);
      else pen.lineTo(x(row), chart.y(mean));
    }
    pen.stroke();
  });
  $("reset").disabled = view.to - view.from >= lastRow;
}

function drawRate() {
  const points = data.encodes
    .map((encode) => ({ ...encode.metrics[shown], colour: encode.colour }))
    .filter((point) => point.kbps > 0 && point.mean !== null)
    .sort((a, b) => a.kbps - b.kbps);
  $("against-rate").hidden = !points.length;
  if (!points.length) return;
  const chart = startChart($("rate"), points.flatMap((point) => [point.mean, point.p5]));
  const { pen } = chart, top = points.at(-1).kbps * 1.1, x = (kbps) => chart.x(kbps / top);
  for (const kbps of roundSteps(0, top, 5)) chart.label(kbps ? kbps : "kbit/s", x(kbps));
  pen.strokeStyle = pen.fillStyle;
  pen.beginPath();
  for (const point of points) pen.lineTo(x(point.kbps), chart.y(point.mean));
  pen.stroke();
  for (const point of points) {
    pen.fillStyle = point.colour;
    pen.fillRect(x(point.kbps) - 1, chart.y(point.mean), 2, chart.y(point.p5) - chart.y(point.mean));
    pen.beginPath();
    pen.arc(x(point.kbps), chart.y(point.mean), 5, 0, 7);
    pen.fill();
  }
}

function drawTable() {
  $("rows").replaceChildren(...data.encodes.map((encode) => {
    const metric = encode.metrics[shown];
    const alarms = [encode.mismatched && "unequal length or damaged", encode.slips && "out of step"];
    const cells = [`${encode.width}\u00d7${encode.height}`, metric.kbps ? Math.round(metric.kbps) : "-",
      encode.frames, ...[metric.mean, metric.harmonic, metric.p5, metric.p1, metric.min].map(figure)];
    const name = element("td", {}, swatch(encode), encode.path,
      ...alarms.filter(Boolean).map((alarm) => element("span", { className: "alarm" }, alarm)));
    return element("tr", {}, name, ...cells.map((cell) => element("td", {}, cell)));
  }));
}

function draw() {
  drawTable();
  drawRate();
  drawTime();
}

function zoomTo(from, to) {
  const span = Math.min(Math.max(to - from, MIN_ROWS_SHOWN), Math.max(lastRow, 1));
  from = Math.max(0, Math.min(from, lastRow - span));
  view = { from, to: from + span };
  drawTime();
}

function rowAt(offsetX) {
  const share = (offsetX - MARGIN.left) / ($("time").clientWidth - MARGIN.left - MARGIN.right);
  return view.from + Math.max(0, Math.min(1, share)) * (view.to - view.from);
}

const describeRow = (row) => `${clock(seconds[row], 2)}, frame ${row * data.step}`;

function showTip(offsetX) {
  const row = Math.min(Math.round(rowAt(offsetX)), lastRow), tip = $("tip");
  tip.replaceChildren(element("b", {}, describeRow(row)), ...data.encodes.map((encode) =>
    element("div", {}, swatch(encode), `${figure(encode.metrics[shown].scores[row])} ${encode.path}`)));
  tip.hidden = false;
  const fits = offsetX + tip.offsetWidth + 14 < $("time").clientWidth;
  tip.style.left = `${Math.max(0, fits ? offsetX + 14 : offsetX - tip.offsetWidth - 14)}px`;
}

function listenToChart(canvas) {
  let dragStart = null;
  const offset = (event) => event.clientX - canvas.getBoundingClientRect().left;
  canvas.onpointerdown = (event) => { dragStart = offset(event); };
  canvas.onpointermove = (event) => {
    const start = dragStart ?? offset(event), style = $("selection").style;
    showTip(offset(event));
    $("selection").hidden = false;
    style.left = `${Math.min(start, offset(event))}px`;
    style.width = `${Math.abs(offset(event) - start) + 1}px`;
  };
  canvas.onpointerleave = () => { $("tip").hidden = $("selection").hidden = true; };
  window.onpointerup = (event) => {
    if (dragStart !== null && Math.abs(offset(event) - dragStart) > 4) {
      const ends = [rowAt(dragStart), rowAt(offset(event))];
      zoomTo(Math.min(...ends), Math.max(...ends));
    }
    dragStart = null;
    $("selection").hidden = true;
  };
  canvas.onwheel = (event) => {
    const row = rowAt(offset(event)), factor = event.deltaY < 0 ? 0.8 : 1.25;
    event.preventDefault();
    zoomTo(row - (row - view.from) * factor, row + (view.to - row) * factor);
  };
  canvas.ondblclick = $("reset").onclick = () => zoomTo(0, lastRow);
}

const brief = (value) => String(Number(Number(value).toPrecision(4)));

// `damage` runs from 0 for a map's best block to 1 for its worst.
function colourOf(damage) {
  const position = damage * (data.palette.length - 1), stop = Math.min(Math.floor(position), data.palette.length - 2);
  return data.palette[stop].map((from, c) => from + (position - stop) * (data.palette[stop + 1][c] - from));
}

function paintMap(canvas, map, values) {
  const image = new ImageData((canvas.width = map.columns), (canvas.height = map.rows));
  values.forEach((value, i) => {
    const damage = Math.max(0, Math.min(1, (value - map.best) / (map.worst - map.best) || 0));
    image.data.set([...colourOf(damage), 255], 4 * i);
  });
  canvas.getContext("2d").putImageData(image, 0, 0);
}

// Lays the chosen map over a picture, with a legend that also tells the value under the pointer.
function addOverlay(still, layers, caption) {
  const canvas = element("canvas", { className: "overlay" }), legend = element("span", { className: "legend" });
  const ramp = element("span", { className: "ramp" }), pointed = element("strong", {});
  ramp.style.background = `linear-gradient(to right, ${data.palette.map((colour) => `rgb(${colour})`)})`;
  layers.append(canvas);
  caption.append(legend);
  const show = () => {
    const map = still.maps[$("map").selectedIndex - 1];
    canvas.hidden = legend.hidden = !map;
    layers.onpointermove = null;
    if (!map) return;
    const values = floats(map.values);
    paintMap(canvas, map, values);
    // The last blocks can reach beyond the picture.
    canvas.style.width = `${(100 * map.columns * map.block) / still.width}%`;
    canvas.style.height = `${(100 * map.rows * map.block) / still.height}%`;
    legend.title = map.meaning;
    legend.replaceChildren(pointed, `${map.name}: best ${brief(map.best)}`, ramp, `worst ${brief(map.worst)}`);
    layers.onpointermove = (event) => {
      const box = canvas.getBoundingClientRect();
      const block = (offset, size, count) => Math.max(0, Math.min(Math.floor((offset / size) * count), count - 1));
      const column = block(event.clientX - box.left, box.width, map.columns);
      pointed.textContent = `${brief(values[block(event.clientY - box.top, box.height, map.rows) * map.columns + column])} in `;
    };
  };
  const fade = () => { canvas.style.opacity = $("opacity").value; };
  layers.onpointerleave = () => pointed.replaceChildren();
  $("map").addEventListener("change", show);
  $("opacity").addEventListener("input", fade);
  show();
  fade();
}

// Both pictures enlarge and scroll together.
function picturePair(still, encode) {
  const pair = element("div", { className: "pair" }), views = [];
  for (const [jpeg, path] of [[still.reference, data.reference.path], [still.encode, encode.path]]) {
    const image = element("img", { src: `data:image/jpeg;base64,${jpeg}`, alt: path, loading: "lazy" });
    const layers = element("div", { className: "layers" }, image), frame = element("div", { className: "view" }, layers);
    const caption = element("figcaption", { className: "quiet" }, element("span", {}, path));
    frame.onscroll = () => views.forEach((other) => other.scrollTo(frame.scrollLeft, frame.scrollTop));
    layers.onclick = () => pair.classList.toggle("full");
    if (views.length) addOverlay(still, layers, caption);
    views.push(frame);
    pair.append(element("figure", {}, frame, caption));
  }
  return pair;
}

function showMoments() {
  const stills = data.encodes.flatMap((encode) => encode.stills), names = stills[0]?.maps.map((map) => map.name) ?? [];
  $("moments").hidden = !stills.length;
  $("map-controls").hidden = !names.length;
  $("map").append(...names.map((name) => element("option", {}, name)));
  $("map").selectedIndex = names.length && 1 + Math.max(names.indexOf("vif"), 0);
  for (const encode of data.encodes) {
    const { key, scores } = encode.metrics[mainMetric];
    $("moments").append(element("h3", {}, swatch(encode), encode.path), ...encode.stills.map((still, i) =>
      element("details", { open: i === 0 },
        element("summary", {}, `${key} ${figure(scores[still.row])} at ${describeRow(still.row)}`),
        picturePair(still, encode))));
  }
}

function showFacts() {
  const { path, width, height, frames } = data.reference;
  const scalers = [...new Set(data.encodes.map((encode) => encode.scaler).filter(Boolean))];
  document.title = $("title").textContent = `Quality against ${path}`;
  $("about").textContent = [
    `${width}\u00d7${height}, ${frames} frame${frames === 1 ? "" : "s"}`, data.step > 1 && `one in ${data.step} scored`, ...data.models,
    scalers.length && `scaled with ${scalers}`,
    data.encodes.some((encode) => encode.rangeConverted) && "range converted to the reference's",
  ].filter(Boolean).join(" \u00b7 ");
  $("made").textContent = `libmetric ${data.version} on ${data.device}`;
  $("metric").append(...data.encodes[0].metrics.map((metric) => element("option", {}, metric.key)));
  $("metric").selectedIndex = shown;
  $("metric").onchange = () => { shown = $("metric").selectedIndex; draw(); };
}

showFacts();
showMoments();
listenToChart($("time"));
window.onresize = window.matchMedia("(prefers-color-scheme: dark)").onchange = draw;
draw();

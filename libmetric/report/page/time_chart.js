// Draws the scores over time, with the shots. Pairs can have different rows, so the axis is the source's time.
const timed = data.images ? [] : encodes.filter((encode) => encode.pairs[0].rows > 0);
const clip = {
  from: least(timed.map(({ pairs: [pair] }) => pair.times[0])),
  to: greatest(timed.map(({ pairs: [pair] }) => pair.times.at(-1))),
  rows: greatest(timed.map(({ pairs: [pair] }) => pair.rows)),
};
clip.interval = (clip.to - clip.from) / (clip.rows - 1) || 0.04;
clip.to = Math.max(clip.to, clip.from + clip.interval);
const shownTime = { from: clip.from, to: clip.to };
const COLUMN_PIXELS = 2, MIN_ROWS_SHOWN = 4;

const timeWidth = () => $("time").clientWidth - MARGIN.left - MARGIN.right;
const shownSpan = () => shownTime.to - shownTime.from;
const xOfTime = (time) => MARGIN.left + ((time - shownTime.from) / shownSpan()) * timeWidth();
const timeOfX = (x) => shownTime.from + clamp((x - MARGIN.left) / timeWidth(), 0, 1) * shownSpan();

// The encodes that have the chosen metric for each frame.
const timeLines = () => timed.map((encode) => ({ encode, pair: encode.pairs[0], scores: encode.pairs[0].scores.get(chosen.metric.key) }))
  .filter(({ scores }) => scores);

// Pools the rows of each narrow column of the chart, and keeps their extremes so that no dip is lost.
function columnsOf({ pair: { times }, scores }) {
  const span = (shownSpan() * COLUMN_PIXELS) / timeWidth(), end = indexFrom(times, shownTime.to + 1e-6), columns = [];
  for (let row = indexFrom(times, shownTime.from - 1e-6), next; row < end; row = next) {
    next = clamp(indexFrom(times, times[row] + span), row + 1, end);
    const pooled = pool(scores, chosen.metric, row, next);
    if (pooled) columns.push({ x: xOfTime(times[pooled.worst]), mean: pooled.mean, worst: scores[pooled.worst], best: scores[pooled.best] });
  }
  return columns;
}

function timeSteps(count) {
  const rough = shownSpan() / count, step = [15, 30, 60, 120, 300, 600, 900, 1800, 3600].find((each) => each >= rough);
  if (rough <= 10) return roundSteps(shownTime.from, shownTime.to, count);
  return multiplesOf(step ?? Math.ceil(rough / 3600) * 3600, shownTime.from, shownTime.to);
}

// Every second shot is shaded, and each that has room is numbered.
function paintShots(pen, bottom, colour) {
  if (data.shots.length < 2) return;
  pen.textAlign = "left";
  data.shots.forEach(({ start, seconds }, index) => {
    const [left, right] = [start, start + seconds].map((time) => xOfTime(clamp(time - clip.interval / 2, shownTime.from, shownTime.to)));
    pen.fillStyle = colour("shade");
    if (index % 2) pen.fillRect(left, MARGIN.top, right - left, bottom - MARGIN.top);
    pen.fillStyle = colour("quiet");
    if (right - left > 30) pen.fillText(right - left > 70 ? `shot ${index + 1}` : index + 1, left + 4, bottom - 4);
  });
}

// The line follows each column's worst score, over a band that reaches its best. A dot marks the worst in view.
function paintLine(pen, y, { encode, columns }) {
  const isChosen = encode === chosen.encode, faint = crowded && !isChosen;
  pen.fillStyle = pen.strokeStyle = encode.colour;
  pen.globalAlpha = 0.2;
  for (const { x, worst, best } of faint ? [] : columns) pen.fillRect(x - 1, y(best), COLUMN_PIXELS, y(worst) - y(best));
  pen.globalAlpha = faint ? 0.3 : 1;
  pen.lineWidth = faint ? 1 : isChosen ? 2.5 : 2;
  pen.beginPath();
  for (const { x, worst } of columns) pen.lineTo(x, y(worst));
  pen.stroke();
  if (faint || !columns.length) return;
  const dip = columns.reduce((a, b) => (damageOf(chosen.metric, b.worst) > damageOf(chosen.metric, a.worst) ? b : a));
  pen.beginPath();
  pen.arc(dip.x, y(dip.worst), 4.5, 0, 2 * Math.PI);
  pen.fill();
}

function drawTime() {
  const lines = timeLines(), canvas = $("time");
  $("over-time").hidden = !lines.length;
  if (!lines.length) return;
  $("time-title").textContent = `${chosen.metric.key} over time`;
  for (const line of lines) line.columns = columnsOf(line);
  const { clientWidth: width, clientHeight: height } = canvas, pen = canvas.getContext("2d");
  const style = getComputedStyle(canvas), colour = (name) => style.getPropertyValue(`--${name}`);
  const { y, steps } = scoreAxis(lines.flatMap(({ columns }) => columns.flatMap(({ worst, best }) => [worst, best])), height);
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "12px system-ui, sans-serif";
  pen.lineJoin = "round";
  paintShots(pen, height - MARGIN.bottom, colour);
  pen.fillStyle = colour("quiet");
  pen.strokeStyle = colour("line");
  pen.textAlign = "right";
  for (const step of steps) {
    pen.fillText(step, MARGIN.left - 6, y(step) + 4);
    pen.strokeRect(MARGIN.left, Math.round(y(step)) + 0.5, timeWidth(), 0);
  }
  pen.textAlign = "center";
  const times = timeSteps(Math.max(3, timeWidth() / 90)), decimals = times.every(Number.isInteger) ? 0 : 2;
  for (const time of times) pen.fillText(clock(time, decimals), Math.min(xOfTime(time), width - 24), height - 7);
  lines.sort((a, b) => (a.encode === chosen.encode) - (b.encode === chosen.encode));
  for (const line of lines) paintLine(pen, y, line);
  $("time-all").disabled = $("time-out").disabled = shownSpan() >= clip.to - clip.from - 1e-6;
  drawCursor();
}

function zoomTime(from, to) {
  const span = Math.min(Math.max(to - from, MIN_ROWS_SHOWN * clip.interval), clip.to - clip.from);
  shownTime.from = clamp(from, clip.from, clip.to - span);
  shownTime.to = shownTime.from + span;
  drawTime();
}

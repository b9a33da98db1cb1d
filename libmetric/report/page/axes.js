// What both charts share: their margins, their scales and their readouts.
const MARGIN = { left: 48, right: 14, top: 8, bottom: 26 };

function roundSteps(low, high, count) {
  const rough = (high - low) / count, power = 10 ** Math.floor(Math.log10(rough));
  return multiplesOf(power * [1, 2, 5, 10].find((factor) => factor * power >= rough * 0.999), low, high);
}

function multiplesOf(step, low, high) {
  const steps = [];
  for (let i = Math.ceil(low / step); i * step <= high; i++) steps.push(Number((i * step).toPrecision(10)));
  return steps;
}

// Gives the height at which each score is drawn, and the scores that get a line.
function scoreAxis(values, height) {
  const finite = values.filter(Number.isFinite);
  let [low, high] = finite.length ? [least(finite), greatest(finite)] : [0, 0];
  const pad = (high - low) * 0.07 || 0.5, bottom = height - MARGIN.bottom;
  [low, high] = [low - pad, high + pad];
  return { y: (value) => bottom - ((value - low) / (high - low)) * (bottom - MARGIN.top), steps: roundSteps(low, high, 7) };
}

// Shows a readout beside `x`, on the side that has more room.
function showReadout(readout, x, ...children) {
  const width = readout.parentNode.clientWidth;
  fill(readout, ...children);
  readout.hidden = false;
  readout.style.left = x < width / 2 ? `${x + 16}px` : "auto";
  readout.style.right = x < width / 2 ? "auto" : `${width - x + 16}px`;
}

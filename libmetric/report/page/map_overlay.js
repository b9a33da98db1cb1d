// Lays a quality map over the picture, when one is asked for.
const allMaps = data.stills.flatMap((still) => still.maps);
let shownMap = null;

// One scale serves all the maps of a name, so that a colour means the same in each encode.
function scaleOf({ name, best, worst }) {
  const ends = allMaps.filter((map) => map.name === name).flatMap((map) => [map.best, map.worst]).filter(Number.isFinite);
  if (!ends.length) return { best: 0, worst: 0 };
  const [low, high] = [least(ends), greatest(ends)];
  return best > worst ? { best: high, worst: low } : { best: low, worst: high };
}

// `damage` runs from 0 to 1.
function mapColour(damage) {
  const position = damage * (data.palette.length - 1), stop = Math.min(Math.floor(position), data.palette.length - 2);
  return data.palette[stop].map((from, c) => from + (position - stop) * (data.palette[stop + 1][c] - from));
}

function drawMap() {
  const { maps, width, height } = view.still, map = maps.find(({ name }) => name === $("map").value), canvas = $("overlay");
  for (const option of $("map").options) option.disabled = option.value !== "" && !maps.some(({ name }) => name === option.value);
  canvas.hidden = $("legend").hidden = $("opacity-choice").hidden = !map;
  shownMap = map && { ...map, values: floats(map.values) };
  if (!map) return;
  const { best, worst } = scaleOf(map), image = new ImageData((canvas.width = map.columns), (canvas.height = map.rows));
  shownMap.values.forEach((value, i) => image.data.set([...mapColour(clamp((value - best) / (worst - best) || 0, 0, 1)), 255], 4 * i));
  canvas.getContext("2d").putImageData(image, 0, 0);
  // The last blocks can reach beyond the picture.
  const [across, down] = [(map.columns * map.block) / width, (map.rows * map.block) / height];
  Object.assign(canvas.style, {
    width: `${100 * across}%`, height: `${100 * down}%`, opacity: $("opacity").value,
    clipPath: `inset(0 ${100 - 100 / across}% ${100 - 100 / down}% 0)`,
  });
  const ramp = `background: linear-gradient(to right, ${data.palette.map((colour) => `rgb(${colour})`)})`;
  $("legend").title = map.meaning;
  fill($("legend"), `best ${brief(best)}`, element("span", { className: "ramp", style: ramp }), `worst ${brief(worst)}`,
    map.merged && ` (the worst value in each ${map.block}\u00d7${map.block})`, element("b", { id: "map-value" }));
}

// Tells the map's value at a point of the picture.
function readMap(point) {
  if (!shownMap) return;
  const inside = point && point.x >= 0 && point.x < view.still.width && point.y >= 0 && point.y < view.still.height;
  const { values, columns, block } = shownMap;
  $("map-value").textContent = inside ? ` here ${brief(values[Math.floor(point.y / block) * columns + Math.floor(point.x / block)])}` : "";
}

function setUpMaps() {
  fill($("map"), element("option", { value: "" }, "none"), distinct(allMaps.map(({ name }) => name)).map((name) => element("option", {}, name)));
  $("map-choice").hidden = !allMaps.length;
  $("map").onchange = $("opacity").oninput = drawMap;
}

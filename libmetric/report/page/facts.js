// What the reader must know before trusting a score: the source, the gate, the warnings and each pair's preparation.
const LISTED_AT_ONCE = 4;

function foldedList(lines) {
  const list = (part) => element("ul", {}, part.map((line) => element("li", {}, line)));
  if (lines.length <= LISTED_AT_ONCE + 1) return list(lines);
  const rest = lines.slice(LISTED_AT_ONCE);
  return [list(lines.slice(0, LISTED_AT_ONCE)), element("details", {}, element("summary", {}, `${rest.length} more`), list(rest))];
}

function showGate() {
  const verdicts = encodes.flatMap((encode) => encode.verdicts.map((verdict) => ({ ...verdict, encode })));
  const missed = encodes.filter((encode) => encode.missed).length;
  const lines = verdicts.filter(({ passed }) => !passed).map(({ encode, message }) =>
    (message.includes(encode.name) ? message : `${encode.label}: ${message}`));
  $("gate").hidden = !verdicts.length;
  $("gate").classList.add(missed ? "failed" : "passed");
  fill($("gate"), element("b", {}, missed ? `Gate failed by ${missed} of ${counted(encodes.length, "encode")}` : "Gate passed"),
    element("span", { className: "quiet" }, ` ${distinct(verdicts.filter(({ key }) => key).map(({ condition }) => condition)).join(", ")}`),
    missed > 0 && foldedList(lines));
}

// Warnings about the whole run come before those about one file, of which there can be many.
function showWarnings() {
  const isOwn = (warning) => encodes.some(({ name }) => warning.includes(name));
  const lines = [...data.warnings.filter((warning) => !isOwn(warning)), ...data.warnings.filter(isOwn)];
  $("warnings").hidden = !lines.length;
  fill($("warnings"), element("b", {}, counted(lines.length, "warning")), foldedList(lines));
}

function stepsOf(side, scored) {
  const { crop, scaler, new_range: range, new_matrix: matrix, frame_step: step, frame_phase: _, ...others } = side.preparation;
  return present([
    side.skip > 0 && `first ${counted(side.skip, "frame")} skipped`,
    step > 1 && `one frame in ${brief(step)} used, paired by time`,
    side.rotated && "turned as its tags ask",
    crop && `cropped to ${sizeOf(crop)} at ${crop.x},${crop.y}`,
    scaler && `${sizeOf(crop ?? side) === sizeOf(scored) ? "chroma resampled" : `scaled from ${sizeOf(crop ?? side)}`} with ${scaler}`,
    range && `converted to ${range} range`,
    matrix && `converted to the ${matrix} matrix`,
    Object.entries(others).filter(([, value]) => value).map(([name, value]) =>
      name.replaceAll("_", " ") + (value === true ? "" : ` ${JSON.stringify(value)}`)),
  ]).join(", ");
}

const alarmsOf = (pair) => present([
  pair.mismatched && "unequal length or damaged",
  pair.slips > 0 && "out of step",
  pair.mismatches.map((name) => `${name.replaceAll("_", " ")} differs`),
]);

function describePreparation(pair, inFolder) {
  const { scored } = pair, source = stepsOf(pair.reference, scored), encode = stepsOf(pair.encode, scored);
  return present([
    `Scored at ${inFolder ? "" : `${sizeOf(scored)}, `}${scored.layout.replace(/^(\d)(\d)(\d)$/, "$1:$2:$3")}, ${scored.depth} bits.`,
    pair.step > 1 && `One frame in ${pair.step} is scored.`,
    data.noFilmGrain && "Synthetic film grain was left out.",
    data.filter && `The encode went through the filter ${data.filter}.`,
    source && `Source: ${source}.`,
    encode && `Encode: ${encode}.`,
    !source && !encode && !data.filter && "Nothing was skipped, cropped or scaled.",
    alarmsOf(pair).length > 0 && `Beware: ${alarmsOf(pair).join(", ")}.`,
  ]).join(" ");
}

// Encodes that were prepared alike share an entry.
function showPreparations() {
  const entries = new Map();
  for (const encode of encodes) {
    const texts = encode.pairs.map((pair) => describePreparation(pair, encode.folder));
    for (const text of distinct(texts)) {
      const count = texts.filter((other) => other === text).length;
      const name = count === texts.length ? encode.label : `${encode.label} (${counted(count, "image")})`;
      entries.set(text, [...(entries.get(text) ?? []), name]);
    }
  }
  fill($("preparations"), [...entries].flatMap(([text, names]) => [element("dt", {}, names.join(", ")), element("dd", {}, text)]));
}

function showFacts() {
  const source = pairs[0].reference, names = distinct(pairs.map((pair) => pair.reference.name));
  const name = hasFolders ? source.name.slice(0, sharedFolders(names)) || "a folder of images" : source.name;
  const frames = greatest(encodes.map((encode) => encode.frames));
  document.title = $("title").textContent = `Quality against ${name}`;
  $("about").textContent = present([
    hasFolders ? counted(names.length, "image") : sizeOf(source),
    !data.images && counted(frames, "frame") + (source.frameRate ? ` at ${brief(source.frameRate)} fps` : ""),
    counted(encodes.length, "encode") + (groups.length > 1 ? ` in ${groups.length} groups` : ""),
    data.models,
  ]).join(" \u00b7 ");
  $("made").textContent = `libmetric ${data.version} on ${data.devices.join(", ")}`;
  $("failures").hidden = !data.failures.length;
  fill($("failures"), element("b", {}, `${counted(data.failures.length, "file")} could not be scored`), foldedList(data.failures));
  showGate();
  showWarnings();
  showPreparations();
}

// The tables of encodes, of the chosen encode's shots, and of its images.
const scoreColumn = (title, value) => ({ title, value, show: figure });
const sizeColumn = (of) => ({ title: "Size", value: (row) => of(row).width * of(row).height, show: (_, row) => sizeOf(of(row)) });
const amountColumn = (title, value, show = amount) => ({ title, value: (row) => value(row) || NaN, show });
const bytesColumn = amountColumn("Bytes", (row) => row.bytes, (bytes) => (bytes ? whole(bytes) : "\u2013"));
const alarmNote = (ownPairs) => element("small", { className: "alarm" }, distinct(ownPairs.flatMap(alarmsOf)).join(", "));
const isOnHull = (encode) => chosenCurves().some(({ hull }) => hull.includes(encode.index));

function skipNote({ reference, encode }) {
  const skips = present([reference.skip > 0 && `${reference.skip} of the source`, encode.skip > 0 && `${encode.skip} of the encode`]);
  return skips.length > 0 && element("small", { className: "quiet" }, `frames skipped: ${skips.join(", ")}`);
}

// One image has one score for each metric, and so no statistics.
function statisticColumns() {
  if (data.images && !hasFolders) return metrics.map((metric) => scoreColumn(metric.key, (encode) => figuresOf(encode, metric).mean));
  return [["mean", "Mean"], ["harmonic_mean", "Harmonic"], ...worseEnd(chosen.metric)].map(([member, title]) =>
    scoreColumn(title, (encode) => figuresOf(encode, chosen.metric)[member]));
}

// In each table the scores come early, so that a phone shows them without scrolling.
function drawEncodes() {
  const name = (_, encode) => [
    Object.assign(plainButton(() => choose({ encode }), swatch(encode.colour), encode.label), { title: encode.name }),
    alarmNote(encode.pairs), skipNote(encode.pairs[0]),
  ];
  const verdict = (word) => element("span", { className: word === "passed" ? "good" : "alarm" }, word);
  drawTable($("encodes"), {
    rows: encodes,
    limit: encodes.length > 16 ? 12 : Infinity,
    isCurrent: (encode) => encodes.length > 1 && encode === chosen.encode,
    columns: [
      { title: "Encode", value: (encode) => encode.label, show: name },
      amountColumn(data.images ? "Bits per pixel" : "kbit/s", (encode) => encode.rate),
      ...statisticColumns(),
      chosenCurves().some(({ hull }) => hull.length > 1) && { title: "On hull", value: (encode) => (isOnHull(encode) ? "yes" : "no") },
      !$("gate").hidden && { title: "Gate", value: (encode) => (encode.missed ? "failed" : "passed"), show: verdict },
      encodes.some(({ group }) => group) && { title: "Group", value: (encode) => encode.group },
      sizeColumn((encode) => encode),
      (!data.images || hasFolders) && { title: data.images ? "Images" : "Frames", value: (encode) => encode.frames, show: whole },
      data.images && bytesColumn,
    ],
  });
}

function drawShots() {
  const { metric, encode } = chosen, [pair] = encode.pairs, scores = pair.scores.get(metric.key);
  $("by-shot").hidden = data.shots.length < 2 || !scores;
  if ($("by-shot").hidden) return;
  const rows = data.shots.map((shot, index) => {
    const [first, count, rate] = pair.shots[index];
    return { ...shot, index, rate, pooled: pool(scores, metric, first, first + count) };
  });
  const zoom = (shot) => () => {
    zoomTime(shot.start, shot.start + shot.seconds);
    $("time").scrollIntoView({ block: "nearest" });
  };
  $("shots-about").textContent = `${metric.key} of ${encode.label}. The cuts were ${data.shotsGiven ? "given" : "found in the source"}.`;
  drawTable($("shots"), {
    rows,
    limit: 6,
    order: { column: 1, descending: metric.lowerIsBetter },
    columns: [
      { title: "Shot", value: (shot) => shot.index, show: (index, shot) => plainButton(zoom(shot), `Shot ${index + 1}, at ${clock(shot.start)}`) },
      scoreColumn("Mean", (shot) => shot.pooled?.mean),
      scoreColumn("Worst", (shot) => scores[shot.pooled?.worst]),
      { title: "Source frames", value: (shot) => shot.first, show: (first, shot) => `${first}\u2013${first + shot.frames - 1}` },
      { title: "Seconds", value: (shot) => shot.seconds, show: (seconds) => seconds.toFixed(2) },
      amountColumn("kbit/s", (shot) => shot.rate),
    ],
  });
}

function drawImages() {
  const { metric, encode } = chosen, scored = metrics.filter(({ key }) => encode.pairs[0].scores.has(key));
  $("by-image").hidden = !encode.folder;
  if (!encode.folder) return;
  const name = (label, pair) => {
    const own = data.stills.filter((other) => other.pair === pair), still = own.find(({ keys }) => keys.includes(metric.key)) ?? own[0];
    const view = () => { showMoment(still); $("stage").focus(); };
    return [still ? plainButton(view, label, element("span", { className: "quiet" }, "\u00a0view")) : label, alarmNote([pair])];
  };
  $("images-about").textContent = `of ${encode.label}`;
  drawTable($("images"), {
    rows: encode.pairs,
    limit: 10,
    order: { column: 1 + Math.max(scored.indexOf(metric), 0), descending: metric.lowerIsBetter },
    columns: [
      { title: "Image", value: (pair) => pair.label, show: name },
      ...scored.map((each) => scoreColumn(each.key, (pair) => scoreOf(pair, each, 0))),
      amountColumn("Bits per pixel", (pair) => (8 * pair.bytes) / (pair.reference.width * pair.reference.height)),
      bytesColumn,
      sizeColumn((pair) => pair.encode),
    ],
  });
}

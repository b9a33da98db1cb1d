// The chosen metric and encode. The address holds them, so that a link or the Back button brings them back.
const chosen = { metric: metrics[0], encode: encodes[0] };

function choose(change) {
  Object.assign(chosen, change);
  drawPage();
  const query = new URLSearchParams({ metric: chosen.metric.key, encode: chosen.encode.index + 1 });
  try {
    history.replaceState(null, "", `#${query}`);
  } catch {
    // A page that is shown inside another may have no address of its own.
  }
}

function readAddress() {
  const query = new URLSearchParams(location.hash.slice(1));
  chosen.metric = metrics.find(({ key }) => key === query.get("metric")) ?? metrics[0];
  chosen.encode = encodes[query.get("encode") - 1] ?? encodes.find((encode) => encode.missed) ?? encodes[0];
}

function drawChoice() {
  $("metric").selectedIndex = metrics.indexOf(chosen.metric);
  $("encode").selectedIndex = chosen.encode.index;
  $("direction").textContent = `${chosen.metric.lowerIsBetter ? "lower" : "higher"} is better`;
}

function setUpChoice() {
  fill($("metric"), metrics.map(({ key }) => element("option", {}, key)));
  fill($("encode"), encodes.map(({ label }) => element("option", {}, label)));
  $("encode-choice").hidden = encodes.length === 1;
  $("metric").onchange = () => choose({ metric: metrics[$("metric").selectedIndex] });
  $("encode").onchange = () => choose({ encode: encodes[$("encode").selectedIndex] });
}

// Puts the page together.
function drawPage() {
  drawChoice();
  drawEncodes();
  drawShots();
  drawImages();
  drawMoments();
  drawRate();
  drawTime();
}

showFacts();
setUpChoice();
setUpRate();
setUpTime();
setUpViewer();
setUpMaps();
readAddress();
drawPage();
// A browser can put old values back into the menus after the script has run.
window.onpageshow = window.onhashchange = () => { readAddress(); drawPage(); };
window.onresize = matchMedia("(prefers-color-scheme: dark)").onchange = () => { drawRate(); drawTime(); drawView(); };

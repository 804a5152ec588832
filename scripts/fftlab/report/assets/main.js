// Starts the page. The body is aria-busy while charts are being drawn.

let latestDrawing = 0;

// One chart at a time, so that the page answers in between and a newer choice can take over.
async function drawCharts() {
  const drawing = ++latestDrawing;
  document.body.ariaBusy = "true";
  const selection = applyFilters();
  for (const [id, build] of Object.entries(CHARTS)) {
    await draw(id, (width) => build(selection, width));
    performance.mark(id);
    await new Promise((resolve) => setTimeout(resolve));
    if (drawing !== latestDrawing) return;
  }
  document.body.ariaBusy = "false";
}

offer(element("baseline"), cards.map((card) => [card.position, card.label]), data.baseline);
if (data.overview) await draw("overview", overviewChart);
startTable();
if (element("listed")) await draw("listed", listedChart);
if (data.trends.length) await startTrends();

const chartArea = document.querySelector("main");
chartArea.addEventListener("change", ({ target }) => {
  wishes[target.id] = target.value;
  drawCharts();
});
chartArea.hidden = !chartable.length;
if (chartable.length) drawCharts();
else document.body.ariaBusy = "false";

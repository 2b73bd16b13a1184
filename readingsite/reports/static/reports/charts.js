// Draws each .rs-chart from the JSON inside it, with the Chart.js that unfold loads.
(() => {
  // The greys and colours read on both the light and the dark theme.
  const COLOURS = ["#dd5540", "#3b82c4", "#e0a020", "#2f9e77"];
  const INK = "#858c99";
  const GRID = "#858c9926";

  const clock = (seconds) => `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
  const short = (label) => (label.length > 14 ? `${label.slice(0, 13)}…` : label);

  function draw(box) {
    const { shape, unit, labels, series } = JSON.parse(box.querySelector("script").textContent);
    const word = (number) => (number === null ? "–" : unit === "¥" ? `¥${number.toLocaleString()}` : number.toLocaleString() + unit);
    const curve = shape === "curve";
    const datasets = Object.entries(series).map(([label, values], n) => ({
      label,
      data: values.map((value) => (value === null ? null : Number(value))), // A day to come is a gap.
      borderColor: COLOURS[n],
      backgroundColor: COLOURS[n] + (curve ? "26" : ""),
      borderWidth: shape === "bar" ? 0 : 2,
      pointRadius: curve || labels.length > 14 ? 0 : 3,
      maxBarThickness: 40,
      fill: curve,
    }));
    const x = curve
      ? { type: "linear", max: labels.at(-1), ticks: { callback: clock, precision: 0, maxRotation: 0 } }
      : { ticks: { callback: (n) => short(labels[n]), maxTicksLimit: labels.length > 10 ? 5 : 10 } };
    const y = { beginAtZero: true, ticks: { callback: word, precision: unit === "¥" ? 2 : 0 } };
    const callbacks = { label: (item) => `${item.dataset.label}: ${word(item.parsed.y)}` };
    if (curve) callbacks.title = ([item]) => clock(item.parsed.x);
    new Chart(box.querySelector("canvas"), {
      type: shape === "bar" ? "bar" : "line",
      data: { labels, datasets },
      options: {
        animation: false,
        maintainAspectRatio: false,
        interaction: { mode: "index", intersect: false },
        scales: { x: { ...x, grid: { display: false } }, y: { ...y, grid: { color: GRID } } },
        plugins: { legend: { display: datasets.length > 1, labels: { boxWidth: 12 } }, tooltip: { callbacks } },
      },
    });
  }

  Chart.defaults.color = INK;
  document.querySelectorAll(".rs-chart").forEach(draw);
})();

// Draws each chart from the table of numbers under it, in the colours that the stylesheet gives its canvas.

const compact = new Intl.NumberFormat("pt-BR", { notation: "compact", maximumFractionDigits: 1 });

function draw(canvas) {
  const rows = [...canvas.closest("[data-charts]").querySelectorAll("tbody tr")];
  const { color, caretColor: ink, borderColor: line, fontFamily } = getComputedStyle(canvas);
  const series = (name, style) => {
    const cells = rows.map((row) => row.querySelector(`[data-${name}]`));
    const data = cells.map((cell) => parseFloat(cell?.dataset[name])).map((value) => (isNaN(value) ? null : value));
    return { name, cells, data, ...style };
  };
  const name = canvas.dataset.series;
  const partial = (index) => name === "margem" && rows[index].dataset.partial;
  const backgroundColor = rows.map((_, index) => (partial(index) ? color.replace(")", ", 0.4)") : color));
  const datasets = [series(name, { type: "bar", backgroundColor, borderRadius: 2, maxBarThickness: 28, order: 1 })];
  if (name === "volume") {
    const dash = { pointStyle: "line", pointRadius: 9, pointHoverRadius: 9, pointBorderWidth: 2, borderColor: ink };
    datasets.push(series("meta", { type: "line", showLine: false, ...dash }));
  }
  Chart.getChart(canvas)?.destroy();
  Object.assign(Chart.defaults.font, { family: fontFamily, size: 11 });
  new Chart(canvas, {
    data: { labels: rows.map((row) => row.dataset.tick), datasets },
    options: {
      animation: false,
      maintainAspectRatio: false,
      interaction: { mode: "index", intersect: false },
      scales: {
        x: { grid: { display: false }, border: { color: line }, ticks: { color: ink, maxRotation: 0, autoSkipPadding: 10 } },
        y: {
          grid: { color: line },
          border: { display: false },
          ticks: { color: ink, maxTicksLimit: 5, callback: (value) => compact.format(value) },
        },
      },
      plugins: {
        legend: { display: false },
        tooltip: {
          displayColors: false,
          filter: ({ raw }) => raw !== null,
          callbacks: {
            title: ([item]) => item && rows[item.dataIndex].cells[0].textContent,
            label: ({ dataset, dataIndex }) => `${dataset.name}: ${dataset.cells[dataIndex].textContent}`,
            afterLabel: ({ dataIndex }) => (partial(dataIndex) ? `cobre só ${partial(dataIndex)} da receita` : ""),
          },
        },
      },
    },
  });
}

const drawAll = () => document.querySelectorAll("canvas[data-series]").forEach(draw);

document.fonts.ready.then(drawAll);
document.addEventListener("htmx:after:swap", drawAll);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawAll);

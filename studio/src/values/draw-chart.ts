// The chart library is loaded with this file, when the first chart is asked for.
import {
  BarController,
  BarElement,
  CategoryScale,
  Chart,
  Legend,
  LinearScale,
  LineController,
  LineElement,
  PointElement,
  ScatterController,
  Tooltip,
} from "chart.js";

Chart.register(
  BarController,
  BarElement,
  CategoryScale,
  Legend,
  LinearScale,
  LineController,
  LineElement,
  PointElement,
  ScatterController,
  Tooltip,
);

export type ChartKind = "bar" | "line" | "scatter";

export interface Plot {
  kind: ChartKind;
  xName: string;
  xs: string[];
  /** Whether x is measured. Otherwise its values stand side by side, in their order. */
  isMeasured: boolean;
  series: { name: string; ys: (number | null)[] }[];
}

const SERIES_COLOURS = 6;

export function drawChart(canvas: HTMLCanvasElement, { kind, xName, xs, isMeasured, series }: Plot) {
  const style = getComputedStyle(canvas);
  const colour = (name: string) => style.getPropertyValue(`--${name}`);
  Chart.defaults.color = colour("muted");
  Chart.defaults.font.family = style.fontFamily;
  const datasets = series.map(({ name, ys }, index) => {
    const own = colour(`series-${index % SERIES_COLOURS}`);
    return {
      label: name,
      data: isMeasured ? ys.map((y, row) => ({ x: Number(xs[row]), y })) : ys,
      borderColor: own,
      backgroundColor: kind === "scatter" ? `${own}99` : own,
      borderWidth: kind === "line" ? 2 : 0,
      borderRadius: 3,
      maxBarThickness: 56,
      pointRadius: kind === "scatter" ? (xs.length > 500 ? 2 : 4) : xs.length > 60 ? 0 : 2.5,
    };
  });
  const axis = (text: string) => ({
    title: { display: text !== "", text },
    border: { display: false },
    grid: { color: colour("line") },
  });
  const chart = new Chart(canvas, {
    type: kind,
    data: { labels: isMeasured ? undefined : xs, datasets },
    options: {
      animation: false,
      maintainAspectRatio: false,
      interaction: { mode: kind === "scatter" ? "nearest" : "index", intersect: false },
      plugins: { legend: { display: series.length > 1, labels: { boxWidth: 10, boxHeight: 10 } } },
      scales: {
        x: isMeasured
          ? { ...axis(xName), type: "linear" }
          : { ...axis(xName), type: "category", grid: { display: false }, ticks: { autoSkipPadding: 12 } },
        y: axis(series.length === 1 ? series[0]!.name : ""),
      },
    },
  });
  return () => chart.destroy();
}

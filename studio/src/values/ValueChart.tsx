// A table as bars, a line or points.
import { ChartColumn } from "lucide-preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { call, type RowsPage, type ValueAddress } from "../api";
import { range, whole } from "../format";
import { ProblemCard } from "../language/Code";
import { Choice, Empty } from "../ui/controls";
import { useAnswer } from "../ui/hooks";
import { isDark } from "../ui/theme";
import type { ChartKind, Plot } from "./draw-chart";
import { isNumeric, typeOfColumn } from "./ValueTable";

const MOST_BARS = 200;
const MOST_POINTS = 5000;
const ROW_NUMBER = -1;
const KINDS = [
  ["bar", "Bar"],
  ["line", "Line"],
  ["scatter", "Scatter"],
] as const;

export function ValueChart({
  address,
  head,
  serial,
}: {
  address: ValueAddress;
  head: RowsPage;
  serial: number;
}) {
  const all = range(0, head.columns.length);
  const numeric = all.filter((column) => isNumeric(typeOfColumn(head, column)));
  const [kind, setKind] = useState<ChartKind>(head.size > MOST_BARS ? "line" : "bar");
  const [x, setX] = useState(numeric.some((column) => column > 0) ? 0 : ROW_NUMBER);
  const [ys, setYs] = useState(numeric.filter((column) => column !== x).slice(0, 1));
  const nameOf = (column: number) => head.columns[column]?.name ?? "Row";
  const step = kind === "bar" ? 1 : Math.max(Math.ceil(head.size / MOST_POINTS), 1);

  const { answer, problem } = useAnswer(async (): Promise<
    (Plot & { engine: typeof import("./draw-chart") }) | undefined
  > => {
    const columns = [Math.max(x, 0), ...ys];
    const [engine, page] = await Promise.all([
      import("./draw-chart"),
      call("value/show", {
        ...address,
        first: 0,
        count: kind === "bar" ? MOST_BARS : MOST_POINTS,
        step,
        columns,
      }),
    ]);
    if (!page || !("rows" in page)) return undefined;
    return {
      engine,
      kind,
      xName: nameOf(x),
      xs: page.rows.map((row, index) => (x === ROW_NUMBER ? `${index * step + 1}` : row[0]![1])),
      isMeasured: kind === "scatter" && (x === ROW_NUMBER || numeric.includes(x)),
      series: ys.map((column, index) => ({
        name: nameOf(column),
        ys: page.rows
          .map((row) => row[index + 1]!)
          .map(([type, text]) => (isNumeric(type) ? Number(text) : null)),
      })),
    };
  }, [address, serial, kind, x, ys]);

  const canvas = useRef<HTMLCanvasElement>(null);
  useEffect(
    () => (answer && canvas.current ? answer.engine.drawChart(canvas.current, answer) : undefined),
    [answer, isDark.value],
  );

  if (numeric.length === 0) return <Empty icon={ChartColumn} title="No column holds numbers" />;
  if (problem) return <ProblemCard problem={problem} />;
  return (
    <div class="chart">
      <div class="chart-options">
        <Choice label="Kind of chart" value={kind} options={KINDS} onChange={setKind} />
        <label>
          x
          <select value={x} onChange={({ currentTarget }) => setX(Number(currentTarget.value))}>
            {[ROW_NUMBER, ...all].map((column) => (
              <option value={column}>{nameOf(column)}</option>
            ))}
          </select>
        </label>
        <div class="chips" role="group" aria-label="y">
          y
          {numeric.map((column) => (
            <button
              aria-pressed={ys.includes(column)}
              onClick={() =>
                setYs(ys.includes(column) ? ys.filter((one) => one !== column) : [...ys, column])
              }
            >
              {nameOf(column)}
            </button>
          ))}
        </div>
      </div>
      <div class="canvas">
        <canvas
          ref={canvas}
          role="img"
          aria-label={
            answer &&
            `${answer.kind} chart of ${answer.series.map(({ name }) => name).join(", ")} by ${answer.xName}`
          }
        />
      </div>
      {answer && answer.xs.length < head.size && (
        <p class="note">
          {step > 1 ? `A sample: one row in ${whole(step)}` : `The first ${whole(answer.xs.length)} rows`}, of{" "}
          {whole(head.size)}.
        </p>
      )}
    </div>
  );
}

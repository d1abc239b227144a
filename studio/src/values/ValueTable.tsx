// A table of any length. Only what is in sight is fetched and drawn.
import { KeyRound } from "lucide-preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { RowsPage, ValueAddress, ValueCell } from "../api";
import { classes, range, whole } from "../format";
import { drag } from "../ui/controls";
import { useRedraw, useSize, useVirtualizer, useWhenReady } from "../ui/hooks";
import { LongScroll } from "./long-scroll";
import { RowCache } from "./row-cache";

const ROW_HEIGHT = 26;
const HEADING_HEIGHT = 40;
const PATIENCE_MS = 60;
const CHARACTER = 8.1;

export const isNumeric = (type: string | undefined) =>
  ["int", "long", "double", "decimal"].includes(type ?? "");
export const typeOfColumn = (head: RowsPage, column: number) =>
  head.rows.find((row) => row[column]![0] !== "null")?.[column]![0];

interface Props {
  address: ValueAddress;
  head: RowsPage;
  /** A row to scroll to. */
  goal: { row: number } | null;
  onOpen: (row: number, column?: number) => void;
}

function Cell({ cell: [type, text], onOpen }: { cell: ValueCell; onOpen: () => void }) {
  const opens = ["table", "sequence", "record", "cursor"].includes(type);
  return opens ? (
    <button class="drill" onClick={onOpen}>
      {text}
    </button>
  ) : (
    <span
      class={classes(type === "null" && "null")}
      title={text.length > 20 ? text : undefined}
      onDblClick={onOpen}
    >
      {text}
    </span>
  );
}

export function ValueTable({ address, head, goal, onOpen }: Props) {
  const scroller = useRef<HTMLDivElement>(null);
  const redraw = useRedraw();
  const { width, height } = useSize(scroller);
  const [scroll] = useState(() => new LongScroll());
  const [dragged, setDragged] = useState<Record<number, number>>({});
  const cache = useMemo(() => new RowCache(address, head, redraw), [head]);
  const gutter = Math.ceil(whole(head.size).length * 7) + 22;

  const types = useMemo(() => head.columns.map((_, column) => typeOfColumn(head, column)), [head]);
  const natural = head.columns.map(({ name, isKey }, column) =>
    Math.min(
      Math.max(cache.longest[column]!, name.length + (isKey ? 2 : 0), 6) * CHARACTER + 22,
      types[column] === "record" ? 200 : 340,
    ),
  );
  const spare = Math.max(width - gutter - natural.reduce((sum, one) => sum + one, 0), 0);
  const widths = natural.map(
    (one, column) => dragged[column] ?? Math.floor(one + Math.min(spare / natural.length, 120)),
  );
  const columns = useVirtualizer(scroller, {
    horizontal: true,
    count: widths.length,
    estimateSize: (column) => widths[column]!,
    paddingStart: gutter,
    overscan: 2,
  });
  useLayoutEffect(() => columns.measure(), [widths.join(), gutter]);

  const contentHeight = scroll.measure(HEADING_HEIGHT + head.size * ROW_HEIGHT, height);
  const slots = Math.ceil(height / ROW_HEIGHT) + 1; // A row takes over the elements of one that has left.
  const rowsAt = (top: number) =>
    range(Math.floor(top / ROW_HEIGHT), Math.min(Math.floor(top / ROW_HEIGHT) + slots, head.size));
  const wanted = rowsAt(scroll.offset);
  useLayoutEffect(() => cache.want(wanted[0] ?? 0, wanted.at(-1) ?? 0), [cache, wanted[0], wanted.length]);
  // Rows mostly come sooner than a frame of placeholders could be drawn.
  const offset = useWhenReady(
    scroll.offset,
    wanted.every((row) => cache.row(row)),
    PATIENCE_MS,
  );
  useLayoutEffect(() => {
    if (goal) scroll.goTo(scroller.current!, goal.row * ROW_HEIGHT);
    redraw();
  }, [goal]);

  // The browser would glide there, and be cut short when the bar is put right.
  const jumpToEnd = (event: KeyboardEvent) => {
    if (event.key !== "Home" && event.key !== "End") return;
    event.preventDefault();
    scroll.goTo(scroller.current!, event.key === "End" ? Infinity : 0);
    redraw();
  };

  const inSight = columns.getVirtualItems().filter(({ index }) => index < widths.length);
  const place = (start: number, column: number) => ({ left: `${start}px`, width: `${widths[column]}px` });
  return (
    <div
      ref={scroller}
      class="value-table"
      tabIndex={0}
      onScroll={() => (scroll.follow(scroller.current!), redraw())}
      onKeyDown={jumpToEnd}
      onScrollEnd={() => scroll.goTo(scroller.current!)}
    >
      <div style={{ height: `${contentHeight}px`, width: `${Math.max(columns.getTotalSize(), width)}px` }}>
        <div
          role="table"
          aria-rowcount={head.size}
          class="sight"
          style={{ height: `${Math.min(height, contentHeight)}px` }}
        >
          <div role="row" class="headings" style={{ height: `${HEADING_HEIGHT}px` }}>
            <div class="row-number" style={{ width: `${gutter}px` }} />
            {inSight.map(({ index, start }) => (
              <div
                role="columnheader"
                key={index}
                class={classes(isNumeric(types[index]) && head.type !== "record" && "numeric")}
                style={place(start, index)}
              >
                <b>
                  {head.columns[index]!.isKey && <KeyRound aria-label="key" />}
                  {head.columns[index]!.name}
                </b>
                {head.type !== "record" && <small>{types[index]}</small>}
                <span
                  class="column-grip"
                  onPointerDown={(event) =>
                    drag(event, (x) => setDragged({ ...dragged, [index]: Math.max(widths[index]! + x, 40) }))
                  }
                />
              </div>
            ))}
          </div>
          {rowsAt(offset).map((row) => (
            <div
              role="row"
              key={row % slots}
              aria-rowindex={row + 1}
              aria-busy={!cache.row(row)}
              style={{
                top: `${HEADING_HEIGHT + row * ROW_HEIGHT - offset}px`,
                height: `${ROW_HEIGHT}px`,
              }}
            >
              <div
                role="rowheader"
                class="row-number"
                title="Open this row"
                style={{ width: `${gutter}px` }}
                onClick={() => onOpen(row)}
              >
                {whole(row + 1)}
              </div>
              {inSight.map(({ index, start }) => {
                const cell = cache.row(row)?.[index];
                return (
                  <div
                    role="cell"
                    key={index}
                    class={classes(isNumeric(cell?.[0]) && head.type !== "record" && "numeric")}
                    style={place(start, index)}
                  >
                    {cell ? (
                      <Cell cell={cell} onOpen={() => onOpen(row, index)} />
                    ) : (
                      <span class="placeholder" />
                    )}
                  </div>
                );
              })}
            </div>
          ))}
        </div>
      </div>
    </div>
  );
}

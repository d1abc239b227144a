// The script as a spreadsheet. Only the rows in sight are drawn.
import { defaultRangeExtractor } from "@tanstack/virtual-core";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Place } from "../api";
import { cellName, classes, columnName } from "../format";
import type { ScriptTab } from "../state/script-tab";
import { placeOf, textAt, textsIn } from "../state/sheet";
import { drag } from "../ui/controls";
import { useSize, useVirtualizer } from "../ui/hooks";
import { CallHint } from "./CellEditor";
import { fromClipboard, toClipboard } from "./clipboard";
import { columnWidths, GUTTER, spansIn } from "./column-widths";
import { dispatch, editing, keysOf, mapSelection } from "./commands";
import { FindBar } from "./FindBar";
import { GridCell } from "./GridCell";
import { GridMenu } from "./GridMenu";
import { navigate } from "./navigation";

const ROW_HEIGHT = 30;
const HEADING_HEIGHT = 26;
const SPARE_ROWS = 8;

/** It takes the keys, text from input methods and the clipboard while no cell is being edited. */
function Keyboard({ tab, field }: { tab: ScriptTab; field: { current: HTMLTextAreaElement | null } }) {
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.isComposing || dispatch(editing, tab, event)) return;
    if (["Enter", "F2"].includes(keysOf(event))) tab.editing.value = textAt(tab.sheet, tab.cursor.value);
    else if (event.key === "Escape")
      field.current!.blur(); // Tab then leaves the grid.
    else if (!navigate(tab, event)) return;
    event.preventDefault();
  };
  const takeText = (event: Event) => {
    const { current: input } = field;
    if ((event as InputEvent).isComposing || !input?.value) return;
    tab.select(tab.cursor.value);
    tab.editing.value = input.value;
    input.value = "";
  };
  const copy = (event: ClipboardEvent) => {
    event.preventDefault();
    event.clipboardData?.setData("text/plain", toClipboard(textsIn(tab.sheet, tab.area)));
    if (event.type === "cut") mapSelection(tab, () => "");
  };
  const paste = (event: ClipboardEvent) => {
    event.preventDefault();
    const text = event.clipboardData?.getData("text/plain");
    if (!text) return;
    const block = fromClipboard(text);
    if (block.flat().length === 1) return mapSelection(tab, () => block[0]![0]!);
    const { top: row, left: column } = tab.area;
    tab.setTexts({ row, column }, block);
    tab.select({ row, column }, { row: row + block.length - 1, column: column + block[0]!.length - 1 });
  };
  return (
    <textarea
      ref={field}
      class="grid-keyboard"
      aria-label="Script grid"
      aria-activedescendant={`cell-${cellName(tab.cursor.value)}`}
      onKeyDown={onKeyDown}
      onInput={takeText}
      onCompositionEnd={takeText}
      onCopy={copy}
      onCut={copy}
      onPaste={paste}
    />
  );
}

/** A heading stands for its whole row or column.  */
function areaUnder(tab: ScriptTab, event: MouseEvent): [Place, Place] | undefined {
  const found = (event.target as Element).closest<HTMLElement>("[data-row], [data-column]");
  if (!found) return undefined;
  const { row, column } = found.dataset;
  return [
    { row: Number(row ?? 0), column: Number(column ?? 0) },
    {
      row: Number(row ?? tab.sheet.rowIds.length - 1),
      column: Number(column ?? tab.sheet.columnIds.length - 1),
    },
  ];
}

export function Grid({ tab }: { tab: ScriptTab }) {
  const scroller = useRef<HTMLDivElement>(null);
  const keyboard = useRef<HTMLTextAreaElement>(null);
  const isDragging = useRef(false);
  const [menu, setMenu] = useState<{ x: number; y: number } | null>(null);
  const [isFinding, setFinding] = useState(false);
  const { width, height } = useSize(scroller);
  const { sheet, area } = tab;
  const cursor = tab.cursor.value;
  const status = tab.run.status.value;
  const widths = columnWidths(sheet, tab.widths.value, area.right + 1, width);
  const lefts = widths.reduce((edges, one) => [...edges, edges.at(-1)! + one], [GUTTER]);
  const template = { gridTemplateColumns: [GUTTER, ...widths].map((one) => `${one}px`).join(" ") };
  const rows = useVirtualizer(scroller, {
    count: Math.max(
      Math.max(sheet.rowIds.length, area.bottom + 1) + SPARE_ROWS,
      Math.ceil(height / ROW_HEIGHT),
    ),
    estimateSize: () => ROW_HEIGHT,
    overscan: 6,
    paddingStart: HEADING_HEIGHT,
    scrollPaddingStart: HEADING_HEIGHT,
    // The editor must not go when its row scrolls away.
    rangeExtractor: (sight) =>
      [...new Set([...defaultRangeExtractor(sight), cursor.row])].sort((a, b) => a - b),
  });

  const focus = () => keyboard.current?.focus({ preventScroll: true });
  const reveal = (place: Place | undefined) => {
    const view = scroller.current!;
    if (!place || view.clientHeight === 0) return;
    rows.scrollToIndex(place.row);
    const [left = 0, right = 0] = lefts.slice(place.column);
    view.scrollLeft = Math.min(Math.max(view.scrollLeft, right - view.clientWidth), left - GUTTER);
  };
  useLayoutEffect(focus, []);
  useLayoutEffect(() => reveal(tab.corner.value), [tab.corner.value]);
  useLayoutEffect(
    () => reveal(tab.run.isPaused ? placeOf(sheet, status?.cell) : undefined),
    [tab.run.isPaused && status?.serial],
  );

  const onMouseDown = (event: MouseEvent) => {
    const [first, last] = areaUnder(tab, event) ?? [];
    if (!first) return;
    event.preventDefault();
    focus();
    if (event.button === 0 && (event.target as Element).matches(".breakpoint-spot"))
      return tab.toggleBreakpoint(first);
    const isInside =
      first.row >= area.top &&
      first.row <= area.bottom &&
      first.column >= area.left &&
      first.column <= area.right;
    if (event.button !== 0 && isInside) return tab.commit();
    tab.select(event.shiftKey ? cursor : first, last);
    isDragging.current = event.button === 0;
    addEventListener("mouseup", () => (isDragging.current = false), { once: true });
  };
  const onMouseOver = (event: MouseEvent) => {
    const last = isDragging.current && areaUnder(tab, event)?.[1];
    if (last) tab.select(cursor, last);
  };
  const onDblClick = ({ target }: MouseEvent) => {
    if ((target as Element).closest(".cell") && !(target as Element).matches(".breakpoint-spot"))
      tab.editing.value = textAt(sheet, cursor);
  };
  const onContextMenu = (event: MouseEvent) => {
    if ((event.target as Element).closest(".cell-editor")) return;
    event.preventDefault();
    setMenu({ x: event.clientX, y: event.clientY });
  };
  // The browser's own search would miss the rows that are not drawn.
  const openFind = (event: KeyboardEvent) => {
    if (keysOf(event) !== "Ctrl+F") return;
    event.preventDefault();
    setFinding(true);
    (event.currentTarget as Element).querySelector("input")?.select();
  };
  const resize = (event: PointerEvent, column: number) =>
    drag(
      event,
      (x) =>
        (tab.widths.value = {
          ...tab.widths.value,
          [sheet.columnIds[column]!]: Math.max(widths[column]! + x, 48),
        }),
    );

  const used = tab.check.value.cells[cellName(cursor)]?.uses ?? [];
  const slowest = Object.values(status?.cells ?? {}).reduce(
    (most, { seconds }) => Math.max(most, seconds),
    0,
  );
  const rightEdge = width + (scroller.current?.scrollLeft ?? 0);
  return (
    <div class="grid-frame" onKeyDown={openFind}>
      <Keyboard tab={tab} field={keyboard} />
      <div
        ref={scroller}
        class="grid"
        onMouseDown={onMouseDown}
        onMouseOver={onMouseOver}
        onDblClick={onDblClick}
        onContextMenu={onContextMenu}
      >
        <div
          role="grid"
          aria-label="Script"
          style={{ height: `${rows.getTotalSize()}px`, width: `${lefts.at(-1)}px` }}
        >
          <div role="row" class="grid-headings" style={{ ...template, height: `${HEADING_HEIGHT}px` }}>
            <div class="row-number" />
            {widths.map((_, column) => (
              <div
                role="columnheader"
                data-column={column}
                class={classes(column >= area.left && column <= area.right && "marked")}
              >
                {columnName(column)}
                {column < sheet.columnIds.length && (
                  <span class="column-grip" onPointerDown={(event) => resize(event, column)} />
                )}
              </div>
            ))}
          </div>
          {rows.getVirtualItems().map(({ index: row, start }) => (
            <div
              key={row}
              role="row"
              class="grid-row"
              data-index={row}
              ref={rows.measureElement}
              style={{ ...template, top: `${start}px`, minHeight: `${ROW_HEIGHT}px` }}
            >
              <div
                role="rowheader"
                data-row={row}
                class={classes("row-number", row >= area.top && row <= area.bottom && "marked")}
              >
                {row + 1}
              </div>
              {spansIn(sheet.cells[row] ?? [], widths, width).map((span, column) => (
                <GridCell
                  span={Math.max(span, 1)}
                  isCovered={span === 0}
                  tab={tab}
                  place={{ row, column }}
                  used={used}
                  slowest={slowest}
                  room={rightEdge - lefts[column]!}
                  onEditorClose={focus}
                />
              ))}
            </div>
          ))}
        </div>
      </div>
      <CallHint />
      {isFinding && <FindBar tab={tab} onClose={() => (setFinding(false), focus())} />}
      {menu && <GridMenu tab={tab} {...menu} onClose={() => setMenu(null)} />}
    </div>
  );
}

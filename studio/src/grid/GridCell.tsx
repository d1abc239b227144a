// One cell of the grid: its code, and a glimpse of its value and time.
import type { Place } from "../api";
import { cellName, classes, duration, headline, whole } from "../format";
import { Code } from "../language/Code";
import type { ScriptTab } from "../state/script-tab";
import { keyAt, textAt } from "../state/sheet";
import { CellEditor } from "./CellEditor";

interface Props {
  tab: ScriptTab;
  place: Place;
  /** The cells that the active one names. */
  used: string[];
  /** The longest time of any cell. */
  slowest: number;
  /** The distance from the cell's left edge to the grid's right one. */
  room: number;
  /** How many columns its text spreads over. */
  span: number;
  /** Whether the text of a cell to the left spreads over it. */
  isCovered: boolean;
  onEditorClose: () => void;
}

const NOTICEABLE_SECONDS = 0.02;
const EDITOR_WIDTH = 520;

export function GridCell({ tab, place, used, slowest, room, span, isCovered, onEditorClose }: Props) {
  const { row, column } = place;
  const name = cellName(place);
  const key = keyAt(tab.sheet, place);
  const text = textAt(tab.sheet, place);
  const status = tab.run.status.value;
  const facts = tab.check.value.cells[name];
  const problem = tab.problems.value.find(({ at }) => at?.row === row && at.column === column);
  const ran = text !== "" && !problem && status?.cells[key]?.runs ? status.cells[key] : undefined;
  const { top, bottom, left, right } = tab.area;
  const isActive = tab.cursor.value.row === row && tab.cursor.value.column === column;
  const isSelected = row >= top && row <= bottom && column >= left && column <= right;
  const isCurrent = key !== "" && status?.cell === key;
  const isStale = tab.stale.value.has(key);
  const hasValue = ran && (ran.type !== "null" || text.startsWith("="));
  return (
    <div
      role="gridcell"
      id={`cell-${name}`}
      aria-selected={isSelected}
      data-row={row}
      data-column={column}
      title={problem && `${headline(problem)}. ${problem.remedy}`}
      class={classes(
        "cell",
        isCovered && "covered",
        isActive && "active",
        isSelected && !isActive && "selected",
        used.includes(name) && "used",
        problem && "faulty",
        isCurrent && tab.run.isPaused && "paused",
        isCurrent && tab.run.isRunning && "running",
        tab.breakpoints.value.includes(key) && "breakpoint",
      )}
      style={{
        gridColumn: `${column + 2} / span ${span}`,
        "--editor-shift": `${Math.min(room - EDITOR_WIDTH, 0)}px`,
        "--editor-width": `${EDITOR_WIDTH}px`,
      }}
    >
      {text !== "" && <span class="breakpoint-spot" title="Breakpoint" aria-hidden />}
      {text !== "" && <Code text={text} facts={facts} problem={problem} />}
      {ran && (
        <span
          class={classes("outcome", isStale && "stale")}
          title={isStale ? "It has changed since it ran" : undefined}
        >
          {hasValue && <span class="glimpse">{ran.text}</span>}
          <span
            class={classes("time", ran.seconds > NOTICEABLE_SECONDS && ran.seconds > slowest / 3 && "slow")}
          >
            {ran.runs > 1 && `${whole(ran.runs)}× `}
            {duration(ran.seconds)}
          </span>
        </span>
      )}
      {isActive && tab.editing.value !== null && (
        <CellEditor tab={tab} facts={facts} problem={problem} onClose={onEditorClose} />
      )}
    </div>
  );
}

import { useLayoutEffect, useRef } from "preact/hooks";
import type { ScriptTab } from "../state/script-tab";
import { Keys } from "../ui/controls";
import { editing, running, type Command } from "./commands";

const GROUPS: Command[][] = [
  [running.runCell, running.runTo, running.breakpoint, editing.comment],
  [editing.rowAbove, editing.rowBelow, editing.rowUp, editing.rowDown, editing.deleteRow],
  [editing.columnLeft, editing.moveLeft, editing.moveRight, editing.deleteColumn],
];

export function GridMenu({
  tab,
  x,
  y,
  onClose,
}: {
  tab: ScriptTab;
  x: number;
  y: number;
  onClose: () => void;
}) {
  const menu = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const { style, offsetWidth, offsetHeight } = menu.current!;
    style.left = `${Math.min(x, innerWidth - offsetWidth - 8)}px`;
    style.top = `${Math.min(y, innerHeight - offsetHeight - 8)}px`;
    const listening = new AbortController();
    const closeOutside = ({ target }: Event) => menu.current?.contains(target as Node) || onClose();
    for (const type of ["mousedown", "keydown", "wheel"])
      addEventListener(type, closeOutside, { signal: listening.signal, capture: true });
    return () => listening.abort();
  }, [x, y]);
  return (
    <div ref={menu} class="menu" role="menu" onMouseDown={(event) => event.preventDefault()}>
      {GROUPS.map((commands) => (
        <div role="group">
          {commands.map(({ label, keys, run, isEnabled }) => (
            <button
              role="menuitem"
              disabled={isEnabled?.(tab) === false}
              onClick={() => (onClose(), run(tab))}
            >
              {label} <Keys keys={keys} />
            </button>
          ))}
        </div>
      ))}
    </div>
  );
}

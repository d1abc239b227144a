// Finds text in the cells, and goes from one to the next.
import { X } from "lucide-preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Place } from "../api";
import type { ScriptTab } from "../state/script-tab";
import { entries } from "../state/sheet";
import { IconButton } from "../ui/controls";

export function FindBar({ tab, onClose }: { tab: ScriptTab; onClose: () => void }) {
  const input = useRef<HTMLInputElement>(null);
  const [wanted, setWanted] = useState("");
  useLayoutEffect(() => input.current!.focus(), []);
  const placesOf = (word: string) =>
    [...entries(tab.sheet)]
      .filter(({ text }) => word && text.toLowerCase().includes(word.toLowerCase()))
      .map(({ place }) => place);
  const order = ({ row, column }: Place) => row - tab.cursor.value.row || column - tab.cursor.value.column;
  const go = (place: Place | undefined) => place && tab.select(place);
  const places = placesOf(wanted);

  const onInput = () => {
    const found = placesOf(input.current!.value);
    setWanted(input.current!.value);
    go(found.find((place) => order(place) >= 0) ?? found[0]);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key === "Escape") onClose();
    if (event.key !== "Enter") return;
    event.stopPropagation(); // With Shift, it would run the cell.
    go(
      event.shiftKey
        ? (places.findLast((place) => order(place) < 0) ?? places.at(-1))
        : (places.find((place) => order(place) > 0) ?? places[0]),
    );
  };
  return (
    <div class="find-bar" role="search">
      <input
        ref={input}
        aria-label="Find"
        placeholder="Find"
        spellcheck={false}
        onInput={onInput}
        onKeyDown={onKeyDown}
      />
      <span class="muted">
        {places.filter((place) => order(place) <= 0).length} of {places.length}
      </span>
      <IconButton icon={X} label="Close" onClick={onClose} />
    </div>
  );
}

// Help on the function or cell under the pointer.
import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { FunctionHelp } from "../api";
import { activeTab } from "../state/tabs";
import { Code } from "./Code";
import { outlineOf } from "./completion";
import { formsOf } from "./registry";

const DELAY_MS = 350;
const WIDTH = 440;

export function FunctionCard({ help }: { help: FunctionHelp }) {
  return (
    <section class="function-card">
      <code class="usage">{help.usage}</code>
      <p>{help.doc}</p>
      {help.options.length > 0 && (
        <dl>
          {help.options.flatMap(({ letter, meaning }) => [
            <dt class="t-option">@{letter}</dt>,
            <dd>{meaning}</dd>,
          ])}
        </dl>
      )}
      <div class="example">
        {help.example.split("\n").map((line) => (
          <div>{line.split("\t").flatMap((text) => [<Code text={text} />, "  "])}</div>
        ))}
        <code class="muted">→ {help.result}</code>
      </div>
    </section>
  );
}

function helpFor({ dataset }: HTMLElement): ComponentChildren {
  const tab = activeTab.value;
  const outline = tab?.kind === "script" ? outlineOf(tab, dataset.cell ?? dataset.receiver ?? "") : undefined;
  if (dataset.function) {
    const forms = formsOf(dataset.function, dataset.receiver !== undefined, outline?.type);
    return (
      forms.length > 0 && forms.slice(0, forms[0]!.fits ? 1 : 2).map((help) => <FunctionCard help={help} />)
    );
  }
  return (
    outline && (
      <section class="function-card">
        <code class="usage">
          {dataset.cell} <span class="tag">{outline.type}</span> {outline.text}
        </code>
        {outline.fields.length > 0 && <p>{outline.fields.join(", ")}</p>}
      </section>
    )
  );
}

export function HoverHelp() {
  const [word, setWord] = useState<HTMLElement | null>(null);
  useEffect(() => {
    let timer = 0;
    const listening = new AbortController();
    const follow = ({ type, target }: Event) => {
      if (type !== "keydown" && (target as Element).closest(".hover-help")) return clearTimeout(timer);
      const found =
        type === "mouseover"
          ? (target as Element).closest<HTMLElement>("[data-function], [data-cell]")
          : null;
      clearTimeout(timer);
      timer = window.setTimeout(() => setWord(found), found ? DELAY_MS : type === "mouseover" ? 120 : 0);
    };
    for (const type of ["mouseover", "mousedown", "keydown"])
      addEventListener(type, follow, { signal: listening.signal, capture: true });
    return () => listening.abort();
  }, []);
  const content = word?.isConnected && helpFor(word);
  if (!content) return null;
  const { left, top, bottom } = word.getBoundingClientRect();
  const place =
    bottom < innerHeight * 0.55 ? { top: `${bottom + 6}px` } : { bottom: `${innerHeight - top + 6}px` };
  return (
    <div
      class="hover-help"
      role="tooltip"
      style={{ ...place, left: `${Math.min(left, innerWidth - WIDTH - 12)}px`, maxWidth: `${WIDTH}px` }}
    >
      {content}
    </div>
  );
}

// Under the grid: the script's problems, what it printed, and its variables.
import { ChevronDown, ChevronUp, CircleAlert, TriangleAlert } from "lucide-preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Place } from "../api";
import { cellName, classes, counted, headline } from "../format";
import type { ScriptTab } from "../state/script-tab";
import { placeOf } from "../state/sheet";
import { Choice, IconButton, Splitter } from "../ui/controls";
import { preference } from "../ui/hooks";

type Page = "Problems" | "Output" | "Variables";

const height = preference("drawer-height", 130);

function Link({ tab, place }: { tab: ScriptTab; place?: Place }) {
  return (
    <span class="cell-link">
      {place && <button onClick={() => tab.select(place)}>{cellName(place)}</button>}
    </span>
  );
}

function Problems({ tab }: { tab: ScriptTab }) {
  if (tab.problems.value.length === 0) return <p class="muted">No problems found.</p>;
  return tab.problems.value.map((problem) => (
    <div class="line">
      <Link tab={tab} place={problem.at} />
      <CircleAlert class="error-icon" />
      <span>
        {headline(problem)}. <span class="muted">{problem.remedy}</span>
      </span>
    </div>
  ));
}

function Output({ tab }: { tab: ScriptTab }) {
  const lines = tab.run.status.value?.output ?? [];
  if (lines.length === 0) return <p class="muted">What output() prints appears here, with any warnings.</p>;
  return (
    <>
      {lines[0]!.number > 1 && (
        <p class="muted">Left out: {counted(lines[0]!.number - 1, "earlier line")}.</p>
      )}
      {lines.map(({ number, kind, text, cell }) => (
        <div key={number} class="line">
          <Link tab={tab} place={placeOf(tab.sheet, cell)} />
          {kind === "warning" && <TriangleAlert class="warning-icon" />}
          {kind === "warning" ? <span>{text}</span> : <code>{text}</code>}
        </div>
      ))}
    </>
  );
}

function Variables({ tab }: { tab: ScriptTab }) {
  const variables = tab.run.status.value?.variables ?? [];
  if (variables.length === 0)
    return <p class="muted">Parameters and variables appear here once the script runs.</p>;
  return variables.map(({ name, type, text }) => (
    <button
      class={classes("line variable", tab.variable.value === name && "chosen")}
      onMouseDown={(event) => event.preventDefault()}
      onClick={() => (tab.variable.value = name)}
    >
      <code>{name}</code>
      <span class="tag">{type}</span>
      <code class="muted">{text}</code>
    </button>
  ));
}

export function Drawer({ tab }: { tab: ScriptTab }) {
  const [page, setPage] = useState<Page | null>(null);
  const body = useRef<HTMLDivElement>(null);
  const status = tab.run.status.value;
  const hasVariablesInPause = tab.run.isPaused && status!.variables.length > tab.sheet.parameters.length;
  const lastLine = status?.output.at(-1)?.number ?? 0;
  useLayoutEffect(() => {
    if (lastLine > 0 && page === null) setPage("Output");
  }, [lastLine]);
  useLayoutEffect(() => {
    if (hasVariablesInPause && page === null) setPage("Variables");
  }, [hasVariablesInPause]);
  useLayoutEffect(() => {
    if (status?.error && !tab.problems.value[0]?.at) setPage("Problems");
  }, [status?.error?.cause]);
  useLayoutEffect(
    () => body.current?.scrollTo(0, page === "Output" ? body.current.scrollHeight : 0),
    [page, page === "Output" && lastLine],
  );

  const counts = {
    Problems: tab.problems.value.length,
    Output: lastLine,
    Variables: status?.variables.length ?? 0,
  };
  const options = (Object.keys(counts) as Page[]).map(
    (name) =>
      [
        name,
        [
          name,
          counts[name] > 0 && (
            <span class={classes("count", name === "Problems" && "error")}>{counts[name]}</span>
          ),
        ],
      ] as const,
  );
  return (
    <>
      {page && <Splitter size={height} along="y" />}
      <section
        class="drawer"
        aria-label="Messages"
        style={page ? { height: `${height.value}px` } : undefined}
      >
        <header>
          <Choice
            look="underlined"
            label="Page"
            value={page}
            options={options}
            onChange={(next) => setPage(next === page ? null : next)}
          />
          <IconButton
            icon={page ? ChevronDown : ChevronUp}
            label={page ? "Hide" : "Show"}
            onClick={() => setPage(page ? null : "Problems")}
          />
        </header>
        {page && (
          <div ref={body} class="drawer-body">
            {page === "Problems" ? (
              <Problems tab={tab} />
            ) : page === "Output" ? (
              <Output tab={tab} />
            ) : (
              <Variables tab={tab} />
            )}
          </div>
        )}
      </section>
    </>
  );
}

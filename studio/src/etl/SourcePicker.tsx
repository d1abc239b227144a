// The first two steps of a job: its data source, and which tables it copies.
import { Database, Plus } from "lucide-preact";
import { useState } from "preact/hooks";
import { call } from "../api";
import { classes } from "../format";
import { ProblemCard } from "../language/Code";
import type { EtlTab } from "../state/etl-tab";
import { filesRevision } from "../state/files";
import { IconButton } from "../ui/controls";
import { useAnswer } from "../ui/hooks";
import { choose } from "../ui/messages";
import { addSource } from "./add-source";
import { StepHeading } from "./StepHeading";

const MOST_LISTED = 500;

function Tables({ tab }: { tab: EtlTab }) {
  const { source, tables } = tab.job;
  const [filter, setFilter] = useState("");
  const { answer = [], problem } = useAnswer(() => call("etl/tables", { path: tab.home, source }), [source]);
  // The job's own come first if the source lacks them, or spells them otherwise.
  const entries = [
    ...new Set([...tables.map(({ from }) => from).filter((from) => !answer.includes(from)), ...answer]),
  ]
    .filter((name) => name.toLowerCase().includes(filter.toLowerCase()))
    .flatMap((name) => {
      const copies = tables.flatMap((table, index) => (table.from === name ? [{ name, index }] : []));
      return copies.length > 0 ? copies : [{ name, index: -1 }];
    });
  return (
    <>
      {problem && <ProblemCard problem={problem} />}
      {answer.length > 8 && (
        <input
          type="search"
          aria-label="Find a table"
          placeholder="Find a table"
          onInput={({ currentTarget }) => setFilter(currentTarget.value)}
        />
      )}
      <ul class="picks" aria-label="Tables">
        {entries.slice(0, MOST_LISTED).map(({ name, index }) => (
          <li class={classes(index >= 0 && index === tab.current.value && "chosen")}>
            <input
              type="checkbox"
              aria-label={name}
              checked={index >= 0}
              onChange={() => (index < 0 ? tab.addTable(name) : tab.removeTable(index))}
            />
            <button onClick={() => (index < 0 ? tab.addTable(name) : (tab.current.value = index))}>
              <span>{name}</span>
              {index >= 0 && <span class="tag">{tables[index]!.format}</span>}
            </button>
          </li>
        ))}
      </ul>
      {entries.length > MOST_LISTED && <p class="muted">Type part of a name to see the others.</p>}
    </>
  );
}

export function SourcePicker({ tab }: { tab: EtlTab }) {
  const { source, tables } = tab.job;
  const { answer: sources = [], problem } = useAnswer(
    () => call("etl/sources", { path: tab.home }),
    [tab.home, filesRevision.value],
  );
  const pick = async (name: string | undefined) => {
    if (!name || name === source) return;
    const choice =
      tables.length === 0
        ? "Start afresh"
        : await choose(`Change the source to ${name}?`, "The job has tables already.", [
            "Start afresh",
            "Keep the tables",
          ]);
    if (choice) tab.update({ source: name, tables: choice === "Start afresh" ? [] : tables });
  };
  const listed =
    source && !sources.some(({ name }) => name === source)
      ? [{ name: source, kind: "" }, ...sources]
      : sources;
  return (
    <section class="etl-source">
      <StepHeading number={1} title="Data source" isDone={source !== ""}>
        <IconButton
          icon={Plus}
          label="Add a data source"
          onClick={async () => pick(await addSource(tab.home))}
        />
      </StepHeading>
      {problem && <ProblemCard problem={problem} />}
      {listed.length === 0 && <p class="muted">None is configured yet. Add one with +.</p>}
      <ul class="picks" aria-label="Data sources">
        {listed.map(({ name, kind }) => (
          <li class={classes(name === source && "chosen")}>
            <Database />
            <button aria-pressed={name === source} onClick={() => pick(name)}>
              <span>{name}</span>
              <span class="muted">{kind}</span>
            </button>
          </li>
        ))}
      </ul>
      <StepHeading number={2} title="Tables" isDone={tables.length > 0} />
      {source && <Tables key={source} tab={tab} />}
    </section>
  );
}

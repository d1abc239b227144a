// A file's preview: its first rows if it is a table, or else its text.
import { Database, File, Lock, Workflow } from "lucide-preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { call, problemOf, type Problem } from "../api";
import { addSource } from "../etl/add-source";
import { extensionOf, headline, size, withoutExtension } from "../format";
import { ProblemCard } from "../language/Code";
import type { DataTab } from "../state/data-tab";
import { newJob } from "../state/tabs";
import { Empty, IconButton, Progress } from "../ui/controls";
import { useAnswer } from "../ui/hooks";
import { ValuePane } from "../values/ValuePane";
import { StoredColumns } from "./StoredColumns";

export const isTableFile = (path: string) =>
  /\.((csv|tsv|txt|json|jsonl|ndjson)(\.gz|\.zst)?|xlsx|parquet|btx|ctx)$/i.test(path);

async function copyTablesOf(tab: DataTab) {
  const url = `sqlite:${tab.path.value}`;
  const source = await addSource("job.toml", { name: withoutExtension(tab.title), url });
  if (source) newJob().update({ source });
}

function TextPreview({ tab, note }: { tab: DataTab; note?: string }) {
  const path = tab.path.value;
  const { answer, problem } = useAnswer(() => call("file/text", { path }), [path]);
  const asJob = useAnswer(
    () =>
      extensionOf(path) === "toml" && answer?.text.includes("[tables")
        ? call("etl/open", { path })
        : undefined,
    [path, answer?.bytes],
  );
  const shownNote = note ?? (asJob.problem && `${asJob.problem.cause}. ${asJob.problem.remedy}`);
  return (
    <div class="value-pane">
      <header>
        <h2>{tab.title}</h2>
        {answer && <span class="muted">{size(answer.bytes)}</span>}
      </header>
      {shownNote && <p class="note warning">{shownNote}</p>}
      {problem && <ProblemCard problem={problem} />}
      {answer?.kind === "text" && <pre class="scalar text">{answer.text}</pre>}
      {answer?.kind === "text" && answer.isCut && <footer>Only the start of the file is shown.</footer>}
      {answer?.kind === "binary" && <Empty icon={File} title="This kind of file has no preview" />}
      {answer?.kind === "secret" && (
        <Empty icon={Lock} title="This file may hold passwords">
          <p>It is never sent to the page. Open it in an editor.</p>
        </Empty>
      )}
      {answer?.kind === "sqlite" && (
        <Empty icon={Database} title="An SQLite database">
          <IconButton
            icon={Workflow}
            label="Add it as a data source"
            kind="primary"
            onClick={() => copyTablesOf(tab)}
          />
          <p>An ETL job can then copy its tables to files.</p>
        </Empty>
      )}
    </div>
  );
}

function TablePreview({ tab }: { tab: DataTab }) {
  const path = tab.path.value;
  const [attached, setAttached] = useState("");
  const isStored = ["btx", "ctx"].includes(extensionOf(path));
  // A btx of esProc's has rows to show, but no layout that the engine knows.
  const { answer: layout } = useAnswer(() => (isStored ? call("file/layout", { path }) : undefined), [path]);
  const [refusal, setRefusal] = useState<Problem>();
  const open = () =>
    tab.run
      .follow(call("file/table", { tab: tab.id, path, attached }))
      .catch((error) => setRefusal(problemOf(error)));
  useLayoutEffect(() => {
    tab.run.status.value = null;
    void open();
  }, [attached]);
  const status = tab.run.status.value;
  const outline = status?.state === "done" && status.result ? status.cells[status.result] : undefined;
  const problem = refusal ?? status?.error;
  if (problem) return <TextPreview tab={tab} note={`${headline(problem)}. ${problem.remedy}`} />;
  return (
    <div class="panes">
      <div class="column grow">
        {status?.result && outline ? (
          <ValuePane
            key={status.serial}
            run={tab.run}
            subject={{ cell: status.result }}
            title={attached || tab.title}
            outline={outline}
            note={status.output[0]?.text}
            reopen={open}
          />
        ) : (
          <div class="wait-bar">
            <Progress share={-1} />
          </div>
        )}
      </div>
      {layout && <StoredColumns layout={layout} shown={attached} onShow={setAttached} />}
    </div>
  );
}

export function DataView({ tab }: { tab: DataTab }) {
  return isTableFile(tab.path.value) ? <TablePreview tab={tab} /> : <TextPreview tab={tab} />;
}

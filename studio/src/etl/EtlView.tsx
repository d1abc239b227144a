// The ETL page: from a data source to files, in five steps.
import { Play, RefreshCw, Save, Square } from "lucide-preact";
import { call } from "../api";
import { DiskBanner } from "../shell/DiskBanner";
import { RunSummary } from "../shell/RunSummary";
import type { EtlTab } from "../state/etl-tab";
import { IconButton } from "../ui/controls";
import { useAnswer } from "../ui/hooks";
import { JobScript } from "./JobScript";
import { SourcePicker } from "./SourcePicker";
import { StepHeading } from "./StepHeading";
import { TableSettings } from "./TableSettings";

function FolderField({ tab }: { tab: EtlTab }) {
  const typed = tab.job.folder.replace(/[^/]*$/, "");
  const path = tab.home.replace(/[^/]*$/, "") + typed;
  const { answer = [] } = useAnswer(() => call("file/list", { path }), [path]);
  return (
    <label class="field">
      Folder for the files, from the job's own
      <input
        list="folders"
        value={tab.job.folder}
        placeholder="."
        spellcheck={false}
        onInput={({ currentTarget }) => tab.update({ folder: currentTarget.value })}
      />
      <datalist id="folders">
        {answer.map(({ name, isFolder }) => isFolder && <option value={typed + name} />)}
      </datalist>
    </label>
  );
}

export function EtlView({ tab }: { tab: EtlTab }) {
  const { tables } = tab.job;
  const index = Math.min(tab.current.value, tables.length - 1);
  const table = tables[index];
  const cannotRun = tables.length === 0 || tab.run.isRunning;
  return (
    <>
      <div class="toolbar" role="toolbar">
        <IconButton
          icon={Play}
          label="Save and run"
          kind="primary"
          disabled={cannotRun}
          onClick={() => tab.start(false)}
        />
        {tables.some(({ watermark }) => watermark) && (
          <IconButton
            icon={RefreshCw}
            label="Copy every row"
            kind="quiet"
            disabled={cannotRun}
            onClick={() => tab.start(true)}
          />
        )}
        <IconButton
          icon={Square}
          label="Stop"
          disabled={!tab.run.isRunning}
          onClick={() => tab.run.control({ action: "stop" })}
        />
        <IconButton
          icon={Save}
          label="Save"
          keys="Ctrl+S"
          disabled={tables.length === 0}
          onClick={() => tab.save()}
        />
        {tab.path.value && <code class="muted command">spl etl run {tab.path.value}</code>}
        <RunSummary status={tab.run.status.value} where="" />
      </div>
      <DiskBanner tab={tab} />
      <div class="panes etl">
        <SourcePicker tab={tab} />
        <section class="etl-table">
          <StepHeading
            number={3}
            title={table ? `Columns and keys of ${table.from}` : "Columns and keys"}
            isDone={table !== undefined}
          />
          {table ? (
            <TableSettings key={`${index} ${table.from}`} tab={tab} index={index} />
          ) : (
            <p class="muted">Pick a table to set its columns, filter, format and keys.</p>
          )}
        </section>
        <div class="etl-output">
          <section>
            <StepHeading number={4} title="Folder" isDone={table !== undefined} />
            <FolderField tab={tab} />
          </section>
          <JobScript tab={tab} />
        </div>
      </div>
    </>
  );
}

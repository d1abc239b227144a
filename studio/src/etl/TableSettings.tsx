// How one table is copied: its columns, keys, filter and format.
import { KeyRound } from "lucide-preact";
import type { EtlTable, SourceTable } from "../api";
import { classes } from "../format";
import { ProblemCard } from "../language/Code";
import type { EtlTab } from "../state/etl-tab";
import { Choice } from "../ui/controls";
import { useAnswer } from "../ui/hooks";

const FORMATS = [
  ["ctx", "ctx"],
  ["btx", "btx"],
] as const;
const DECIMALS = [
  ["exact", "Exact"],
  ["double", "Doubles"],
] as const;
const USUAL_OVERLAP = 3600;

interface Props {
  table: EtlTable;
  columns: SourceTable["columns"];
  change: (change: Partial<EtlTable>) => void;
}

function Columns({ table, columns, change }: Props) {
  // A job may spell a name in another case than the database does.
  const spelled = (given: string) =>
    (
      columns.find(({ name }) => name === given) ??
      columns.find(({ name }) => name.toLowerCase() === given.toLowerCase())
    )?.name ?? given;
  const all = columns.map(({ name }) => name);
  const keys = table.keys.map(spelled);
  const chosen = table.columns.length > 0 ? table.columns.map(spelled) : all;
  const unknown = [...new Set([...keys, ...chosen])]
    .filter((name) => !all.includes(name))
    .map((name) => ({ name, type: "missing" }));
  const toggled = (names: string[], name: string) =>
    names.includes(name) ? names.filter((one) => one !== name) : [...names, name];
  const toggleColumn = (name: string) => {
    const next = toggled(chosen, name);
    change({ columns: next.length === all.length && unknown.length === 0 ? [] : next });
  };
  return (
    <table class="etl-columns">
      <tr>
        <th />
        <th>Column</th>
        <th>Type</th>
        <th>Key</th>
      </tr>
      {[...unknown, ...columns].map(({ name, type }) => {
        const isNeeded = keys.includes(name) || spelled(table.watermark) === name;
        const isOn = isNeeded || chosen.includes(name);
        return (
          <tr class={classes(!isOn && "off")}>
            <td>
              <input
                type="checkbox"
                aria-label={`Copy ${name}`}
                checked={isOn}
                disabled={isNeeded || (isOn && chosen.length === 1)}
                onChange={() => toggleColumn(name)}
              />
            </td>
            <td>
              <code>{name}</code>
            </td>
            <td class="muted">{type !== "any" && type}</td>
            <td>
              <button
                class="key-toggle"
                aria-label={`Key ${name}`}
                aria-pressed={keys.includes(name)}
                onClick={() => change({ keys: toggled(keys, name) })}
              >
                <KeyRound />
                {keys.includes(name) && keys.indexOf(name) + 1}
              </button>
            </td>
          </tr>
        );
      })}
    </table>
  );
}

function Watermark({ table, columns, change }: Props) {
  const canRise = columns.filter(
    ({ name, type }) => name === table.watermark || !["text", "blob", "bool", "time"].includes(type),
  );
  const isDated = (name: string) => columns.find((column) => column.name === name)?.type.startsWith("date");
  const isPossible = table.format === "ctx" && table.keys.length > 0;
  return (
    <div class="field-row">
      <label class="field grow" title={isPossible ? undefined : "This needs a key and the format ctx"}>
        Later runs copy
        <select
          value={table.watermark}
          disabled={!isPossible}
          onChange={({ currentTarget: { value } }) =>
            change({ watermark: value, overlap: isDated(value) ? USUAL_OVERLAP : 0 })
          }
        >
          <option value="">Every row</option>
          {canRise.map(({ name }) => (
            <option value={name}>Rows with a newer {name}</option>
          ))}
        </select>
      </label>
      {table.watermark && (
        <label class="field">
          Overlap{isDated(table.watermark) && ", in seconds"}
          <input
            type="number"
            min={0}
            step="any"
            value={table.overlap}
            onChange={({ currentTarget }) =>
              change({ overlap: Math.max(currentTarget.valueAsNumber || 0, 0) })
            }
          />
        </label>
      )}
      {(table.decimals === "double" || columns.some(({ type }) => type === "decimal")) && (
        <div class="field">
          Decimals
          <Choice
            label="Decimals"
            value={table.decimals}
            options={DECIMALS}
            onChange={(decimals) => change({ decimals })}
          />
        </div>
      )}
    </div>
  );
}

export function TableSettings({ tab, index }: { tab: EtlTab; index: number }) {
  const table = tab.job.tables[index]!;
  const { answer, problem } = useAnswer(() => tab.describe(table.from), [tab.job.source, table.from]);
  const change = (part: Partial<EtlTable>) => tab.updateTable(index, part);
  return (
    <>
      <div class="field-row">
        <label class="field grow">
          File name
          <input
            value={table.name}
            spellcheck={false}
            onInput={({ currentTarget }) => change({ name: currentTarget.value })}
          />
        </label>
        <div class="field" title="A ctx keeps its keys, and takes updates. A btx is a plain table.">
          Format
          <Choice
            label="Format"
            value={table.format}
            options={FORMATS}
            onChange={(format) => change({ format })}
          />
        </div>
      </div>
      <label class="field">
        Filter, in the database's SQL
        <textarea
          class="code"
          rows={table.where.split("\n").length}
          value={table.where}
          placeholder="All rows"
          spellcheck={false}
          onInput={({ currentTarget }) => change({ where: currentTarget.value })}
        />
      </label>
      {problem && <ProblemCard problem={problem} />}
      {answer && <Watermark table={table} columns={answer.columns} change={change} />}
      {answer && <Columns table={table} columns={answer.columns} change={change} />}
    </>
  );
}

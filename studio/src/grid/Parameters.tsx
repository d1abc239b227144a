// The script's parameters: a form for their values, and a dialog that declares them.
import { Plus, Trash2 } from "lucide-preact";
import { useState } from "preact/hooks";
import type { Parameter } from "../api";
import type { ScriptTab } from "../state/script-tab";
import { IconButton } from "../ui/controls";
import { ask } from "../ui/messages";

function Declarations({ initial }: { initial: Parameter[] }) {
  const blank = () => ({ name: "", value: "" });
  const [lines, setLines] = useState(initial.length > 0 ? initial : [blank()]);
  return (
    <div class="declarations">
      <span class="muted">Name</span>
      <span class="muted">Default, written as in a constant cell</span>
      <span />
      {lines.flatMap((line, index) => {
        const change = (part: Partial<Parameter>) => setLines(lines.with(index, { ...line, ...part }));
        return [
          <input
            name={`name-${index}`}
            aria-label={`Name ${index + 1}`}
            value={line.name}
            pattern="[\p{L}_][\p{L}\p{N}_]*"
            title="Letters, digits and _"
            autocomplete="off"
            onInput={({ currentTarget }) => change({ name: currentTarget.value })}
          />,
          <input
            name={`value-${index}`}
            aria-label={`Default ${index + 1}`}
            value={line.value}
            autocomplete="off"
            onInput={({ currentTarget }) => change({ value: currentTarget.value })}
          />,
          <IconButton icon={Trash2} label="Remove" onClick={() => setLines(lines.toSpliced(index, 1))} />,
        ];
      })}
      <IconButton icon={Plus} label="Add" kind="quiet" onClick={() => setLines([...lines, blank()])} />
    </div>
  );
}

export async function declareParameters(tab: ScriptTab) {
  const fields = (await ask("Parameters", <Declarations initial={tab.sheet.parameters} />, ["Apply"]))
    ?.fields;
  if (!fields) return;
  const parameters = Object.entries(fields)
    .filter(([field, name]) => field.startsWith("name-") && name !== "")
    .map(([field, name]) => ({ name, value: fields[field.replace("name", "value")]! }));
  tab.change({ ...tab.sheet, parameters });
}

export function ParameterForm({ tab }: { tab: ScriptTab }) {
  if (tab.sheet.parameters.length === 0) return null;
  const onKeyDown = ({ key, ctrlKey, shiftKey }: KeyboardEvent) =>
    key === "Enter" && !ctrlKey && !shiftKey && !tab.run.isRunning && tab.go("run");
  return (
    <div class="parameters" role="group" aria-label="Parameters">
      {tab.sheet.parameters.map(({ name, value }) => (
        <label>
          {name}
          <input
            value={tab.values.value[name] ?? ""}
            placeholder={value || "null"}
            spellcheck={false}
            onInput={({ currentTarget }) => tab.setValue(name, currentTarget.value)}
            onKeyDown={onKeyDown}
          />
        </label>
      ))}
    </div>
  );
}

// Writes a value to a file in the folder.
import { call, type ValueAddress } from "../api";
import { extensionOf, size, withoutExtension } from "../format";
import { filesChanged } from "../state/files";
import { ask, choose, notify, report } from "../ui/messages";

const FORMATS = { csv: "CSV", xlsx: "Excel workbook (xlsx)", parquet: "Parquet" };

async function write(address: ValueAddress, path: string, replaces: boolean): Promise<boolean> {
  const answer = await call("value/export", { ...address, path, replaces });
  if (!answer) {
    report({ cause: "a cell is running", remedy: "Export when it has ended." });
  } else if (answer.isSaved) {
    filesChanged();
    notify(`Wrote ${path} (${size(answer.bytes)})`);
  } else if (
    await choose(`${path} exists already`, "Overwriting it loses what is in the file now.", ["Overwrite"])
  ) {
    return write(address, path, true);
  }
  return answer?.isSaved ?? false;
}

/** Whether a file was written. `onStart` is called when the writing starts. */
export async function exportValue(
  address: ValueAddress,
  name: string,
  warning: string | undefined,
  onStart: () => void,
) {
  const body = (
    <>
      <label class="field">
        File name, from the workbench's folder
        <input name="path" defaultValue={name} required autocomplete="off" spellcheck={false} />
      </label>
      <label class="field">
        Format
        <select name="format">
          {Object.entries(FORMATS).map(([extension, label]) => (
            <option value={extension}>{label}</option>
          ))}
        </select>
      </label>
      {warning && <p>{warning}</p>}
    </>
  );
  const { path = "", format } = (await ask("Export", body, ["Export"]))?.fields ?? {};
  if (withoutExtension(path.trim()) === "") return false;
  onStart();
  return write(address, Object.hasOwn(FORMATS, extensionOf(path)) ? path : `${path.trim()}.${format}`, false);
}

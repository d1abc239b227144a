// Writes a value to a file in the folder.
import { call, type Export, type ValueAddress } from "../api";
import { extensionOf, size, withoutExtension } from "../format";
import { filesChanged } from "../state/files";
import { ask, choose, notify, report } from "../ui/messages";

const FORMATS = { csv: "CSV", xlsx: "Excel workbook (xlsx)", parquet: "Parquet" };

async function write(request: Export): Promise<boolean> {
  const { path } = request;
  const answer = await call("value/export", request);
  if (!answer) {
    report({ cause: "a cell is running", remedy: "Export when it has ended." });
  } else if (answer.isSaved) {
    filesChanged();
    notify(`Wrote ${path} (${size(answer.bytes)})`);
  } else if (
    await choose(`${path} exists already`, "Overwriting it loses what is in the file now.", ["Overwrite"])
  ) {
    return write({ ...request, replaces: true });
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
      <label>
        <input type="checkbox" name="marks" defaultChecked /> In CSV, put ' before text that a spreadsheet
        would take for a formula
      </label>
      {warning && <p>{warning}</p>}
    </>
  );
  const { path: typed = "", format, marks } = (await ask("Export", body, ["Export"]))?.fields ?? {};
  const path = typed.trim();
  if (withoutExtension(path) === "") return false;
  onStart();
  return write({
    ...address,
    path: Object.hasOwn(FORMATS, extensionOf(path)) ? path : `${path}.${format}`,
    replaces: false,
    marksFormulas: marks !== undefined,
  });
}

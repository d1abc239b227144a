// What a btx or ctx file is made of: its tables, their keys, and the size of each column.
import { KeyRound } from "lucide-preact";
import type { StoredLayout } from "../api";
import { classes, counted, size } from "../format";

interface Props {
  layout: StoredLayout;
  shown: string;
  onShow: (table: string) => void;
}

export function StoredColumns({ layout, shown, onShow }: Props) {
  const largest = Math.max(...layout.tables.flatMap(({ columns }) => columns.map(({ bytes }) => bytes)), 1);
  return (
    <aside class="stored" aria-label="Storage">
      <header class="pane-heading">
        <h2>Storage</h2>
        <span class="muted">{size(layout.bytes)}</span>
      </header>
      <div class="scrolls">
        {layout.damage.map((line) => (
          <p class="note warning">Damaged: {line}</p>
        ))}
        {layout.tables.map(({ name, rows, columns }) => {
          const key = columns.filter(({ isKey }) => isKey).map((column) => column.name);
          return (
            <section class={classes("stored-table", name === shown && layout.tables.length > 1 && "chosen")}>
              <button onClick={() => onShow(name)}>
                <h3>{name || "Main table"}</h3>
                {name && <span class="tag">attached</span>}
                <span class="grow" />
                <span class="muted">{counted(rows, "row")}</span>
              </button>
              <p class="muted">{key.length > 0 ? `Key: ${key.join(", ")}` : "No key"}</p>
              <table>
                {columns.map((column) => (
                  <tr title={`Stored as ${column.codecs.join(", ")}`}>
                    <th>
                      {column.name} {column.isKey && <KeyRound aria-label="key" />}
                    </th>
                    <td class="bar">
                      <div style={{ width: `${(column.bytes / largest) * 100}%` }} />
                    </td>
                    <td>{size(column.bytes)}</td>
                  </tr>
                ))}
              </table>
            </section>
          );
        })}
      </div>
    </aside>
  );
}

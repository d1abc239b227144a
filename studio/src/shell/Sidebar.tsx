// The folder's files, and the reference of functions.
import {
  ChevronDown,
  ChevronRight,
  Database,
  File,
  FileCode2,
  FileCog,
  Table2,
  Workflow,
} from "lucide-preact";
import { useState } from "preact/hooks";
import { call } from "../api";
import { isTableFile } from "../data/DataView";
import { classes, extensionOf, headline, size } from "../format";
import { FunctionCard } from "../language/Help";
import { registry } from "../language/registry";
import { filesRevision } from "../state/files";
import { activeTab, openFile } from "../state/tabs";
import { Choice } from "../ui/controls";
import { useAnswer } from "../ui/hooks";

const FIRST_LISTED = 300;
const PAGES = [
  ["files", "Files"],
  ["functions", "Functions"],
] as const;

export function FileIcon({ path }: { path: string }) {
  const extension = extensionOf(path);
  if (["spl", "splx", "dfx"].includes(extension)) return <FileCode2 class="icon-script" />;
  if (isTableFile(path)) return <Table2 class="icon-table" />;
  if (/(^|\/)(spl\.toml|raqsoftConfig\.xml)$/.test(path)) return <FileCog />;
  if (extension === "toml") return <Workflow class="icon-job" />;
  return ["db", "sqlite", "sqlite3"].includes(extension) ? <Database /> : <File />;
}

function Listing({ path, depth }: { path: string; depth: number }) {
  const {
    answer = [],
    problem,
    isCurrent,
  } = useAnswer(
    () => call("file/list", { path }),
    [path, filesRevision.value],
    filesRevision.value > 0 ? 150 : 0,
  );
  const [opened, setOpened] = useState<string[]>([]);
  const [most, setMost] = useState(FIRST_LISTED);
  const indent = { paddingLeft: `${10 + depth * 14}px` };
  return (
    <ul>
      {answer.slice(0, most).map(({ name, isFolder, bytes }) => {
        const isOpen = opened.includes(name);
        const toggle = () => setOpened(isOpen ? opened.filter((one) => one !== name) : [...opened, name]);
        return (
          <li key={name}>
            <button
              class={classes("entry", activeTab.value?.path.value === path + name && "chosen")}
              style={indent}
              title={isFolder ? name : `${name}, ${size(bytes)}`}
              aria-expanded={isFolder ? isOpen : undefined}
              onMouseDown={(event) => event.preventDefault()}
              onClick={isFolder ? toggle : () => openFile(path + name)}
            >
              {!isFolder ? <FileIcon path={name} /> : isOpen ? <ChevronDown /> : <ChevronRight />}
              <span>{name}</span>
            </button>
            {isFolder && isOpen && <Listing path={`${path}${name}/`} depth={depth + 1} />}
          </li>
        );
      })}
      {answer.length > most && (
        <li>
          <button class="entry muted" style={indent} onClick={() => setMost(most * 4)}>
            Show more
          </button>
        </li>
      )}
      {answer.length === 0 && isCurrent && (
        <li class="entry muted" style={indent}>
          {problem ? headline(problem) : "No files"}
        </li>
      )}
    </ul>
  );
}

function Reference() {
  const [search, setSearch] = useState("");
  const [opened, setOpened] = useState("");
  const rank = ([name, forms]: [string, { doc: string }[]]) =>
    [
      name.toLowerCase().startsWith(search),
      name.toLowerCase().includes(search),
      forms.some(({ doc }) => doc.toLowerCase().includes(search)),
    ].indexOf(true);
  const found = [...registry.value].filter((entry) => rank(entry) >= 0).sort((a, b) => rank(a) - rank(b));
  return (
    <>
      <input
        type="search"
        aria-label="Find a function"
        placeholder="Find a function"
        onInput={({ currentTarget }) => setSearch(currentTarget.value.trim().toLowerCase())}
      />
      <ul class="scrolls">
        {found.map(([name, forms]) => (
          <li key={name}>
            <button
              class={classes("entry", name === opened && "chosen")}
              aria-expanded={name === opened}
              onClick={() => setOpened(name === opened ? "" : name)}
            >
              <code>{name}</code>
            </button>
            {name === opened && forms.map((help) => <FunctionCard help={help} />)}
          </li>
        ))}
      </ul>
    </>
  );
}

export function Sidebar() {
  const [page, setPage] = useState<"files" | "functions">("files");
  return (
    <nav class={`sidebar ${page}`} aria-label="Sidebar">
      <header>
        <Choice look="underlined" label="Page" value={page} options={PAGES} onChange={setPage} />
      </header>
      <div class="scrolls" hidden={page !== "files"}>
        <Listing path="" depth={0} />
      </div>
      {page === "functions" && <Reference />}
    </nav>
  );
}

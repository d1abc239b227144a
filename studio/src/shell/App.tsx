// The frame of the page: the tabs, the sidebar, and the view of the active tab.
import { FileCode2, FilePlus2, Keyboard, Moon, PanelLeft, Sun, Workflow, X } from "lucide-preact";
import { useLayoutEffect } from "preact/hooks";
import { DataView } from "../data/DataView";
import { EtlView } from "../etl/EtlView";
import { baseName, classes } from "../format";
import { editing, keysOf, running } from "../grid/commands";
import { ScriptView } from "../grid/ScriptView";
import { HoverHelp } from "../language/Help";
import { folder } from "../state/files";
import { activeId, activeTab, closeTab, newJob, newScript, tabs, type Tab } from "../state/tabs";
import { IconButton, Keys } from "../ui/controls";
import { preference } from "../ui/hooks";
import { ask, isAsking, Messages } from "../ui/messages";
import { isDark, toggleTheme } from "../ui/theme";
import { FileIcon, Sidebar } from "./Sidebar";

const hasSidebar = preference("sidebar", true);

const OTHER_KEYS = [
  { label: "Save", keys: "Ctrl+S" },
  { label: "Save as", keys: "Ctrl+Shift+S" },
  { label: "New script", keys: "Alt+N" },
  { label: "Find", keys: "Ctrl+F" },
  { label: "Edit the cell", keys: "Enter" },
  { label: "Complete", keys: "Ctrl+Space" },
  { label: "New line, while editing", keys: "Alt+Enter" },
  { label: "Leave the grid", keys: "Escape" },
];

function showKeys() {
  const list = (commands: { label: string; keys: string }[]) => (
    <dl>
      {commands.flatMap(({ label, keys }) => [
        <dt>{label}</dt>,
        <dd>
          <Keys keys={keys} />
        </dd>,
      ])}
    </dl>
  );
  const body = (
    <div class="shortcuts">
      {list([...Object.values(running), ...OTHER_KEYS.slice(0, 5)])}
      {list([...OTHER_KEYS.slice(5), ...Object.values(editing)])}
    </div>
  );
  return ask("Keys", body, []);
}

function onKeyDown(event: KeyboardEvent) {
  const tab = activeTab.value?.kind === "data" ? undefined : activeTab.value;
  const actions: Record<string, () => unknown> = {
    "Ctrl+S": () => tab?.save(),
    "Ctrl+Shift+S": () => tab?.saveAs(),
    "Alt+N": newScript,
    F1: showKeys,
  };
  const action = actions[keysOf(event)];
  if (!action) return;
  event.preventDefault();
  if (!isAsking()) action();
}

function TabButton({ tab }: { tab: Tab }) {
  return (
    <div
      class={classes("tab", tab.isDirty.value && "dirty", tab.run.isRunning && "running")}
      onAuxClick={({ button }) => button === 1 && closeTab(tab)}
    >
      <button
        role="tab"
        aria-selected={tab.id === activeId.value}
        title={tab.path.value}
        onMouseDown={(event) => event.preventDefault()}
        onClick={() => (activeId.value = tab.id)}
      >
        <FileIcon path={tab.title} />
        <span>{tab.title}</span>
      </button>
      <IconButton
        icon={X}
        label={`Close ${tab.title}${tab.isDirty.value ? ", which is not saved" : ""}`}
        onClick={() => closeTab(tab)}
      />
    </div>
  );
}

function Welcome() {
  return (
    <div class="welcome">
      <img src="/icon.svg" alt="" />
      <h1>{baseName(folder.value) || "/"}</h1>
      <p class="muted">Open a script or a data file from the list, or start something new.</p>
      <div>
        <button onClick={newScript}>
          <FileCode2 class="icon-script" />
          <h3>Write a script</h3>
          <span class="muted">Run it a cell at a time, and see every value.</span>
        </button>
        <button onClick={newJob}>
          <Workflow class="icon-job" />
          <h3>Copy from a database</h3>
          <span class="muted">Pick tables, and get ctx or btx files.</span>
        </button>
      </div>
    </div>
  );
}

function View({ tab }: { tab: Tab }) {
  return tab.kind === "script" ? (
    <ScriptView tab={tab} />
  ) : tab.kind === "etl" ? (
    <EtlView tab={tab} />
  ) : (
    <DataView tab={tab} />
  );
}

export function App() {
  const tab = activeTab.value;
  useLayoutEffect(() => addEventListener("keydown", onKeyDown), []);
  useLayoutEffect(
    () => void (document.title = `${tab?.title ?? baseName(folder.value)} · Esplanade`),
    [tab?.title],
  );
  return (
    <>
      <header class="top-bar">
        <div class="brand" title={folder.value}>
          <img src="/icon.svg" alt="" />
          Esplanade
          <IconButton
            icon={PanelLeft}
            label="Show or hide the sidebar"
            onClick={() => (hasSidebar.value = !hasSidebar.value)}
          />
        </div>
        <div class="tabs" role="tablist">
          {tabs.value.map((one) => (
            <TabButton key={one.id} tab={one} />
          ))}
        </div>
        <IconButton icon={FilePlus2} label="New script" keys="Alt+N" kind="quiet" onClick={newScript} />
        <IconButton icon={Workflow} label="New ETL job" kind="quiet" onClick={newJob} />
        <IconButton icon={Keyboard} label="Keys" keys="F1" onClick={showKeys} />
        <IconButton
          icon={isDark.value ? Sun : Moon}
          label={isDark.value ? "Light theme" : "Dark theme"}
          onClick={toggleTheme}
        />
      </header>
      <div class="panes">
        {hasSidebar.value && <Sidebar />}
        <main class="column grow">{tab ? <View key={tab.id} tab={tab} /> : <Welcome />}</main>
      </div>
      <HoverHelp />
      <Messages />
    </>
  );
}

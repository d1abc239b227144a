// The open tabs. The browser stores each by itself, so two windows do not undo each other's work.
import { batch, computed, effect, signal } from "@preact/signals";
import type { EtlJob } from "../api";
import { baseName, extensionOf } from "../format";
import { choose, report } from "../ui/messages";
import { DataTab } from "./data-tab";
import { EtlTab } from "./etl-tab";
import type { Draft } from "./file-tab";
import { filesChanged, folder } from "./files";
import { ScriptTab, type ScriptDraft } from "./script-tab";

export type Tab = ScriptTab | EtlTab | DataTab;
type Stored =
  | ({ kind: "script" } & ScriptDraft)
  | ({ kind: "etl" } & Draft<EtlJob>)
  | { kind: "data"; id: string; path: string };

export const tabs = signal<Tab[]>([]);
export const activeId = signal("");
export const activeTab = computed(() => tabs.value.find((tab) => tab.id === activeId.value));

const stopStoring = new Map<string, () => void>();
/** The tabs that the browser had no room for. */
const unstored = new Set<Tab>();

const prefix = () => `esplanade\n${folder.value}\n`;
// Ids sort in the order of opening.
const newId = () => `${Date.now()}-${crypto.randomUUID()}`;

function store(tab: Tab) {
  const text = JSON.stringify({ kind: tab.kind, ...tab.draft() });
  try {
    localStorage.setItem(prefix() + tab.id, text);
    unstored.delete(tab);
  } catch {
    if (unstored.has(tab) || !tab.isDirty.value) return;
    unstored.add(tab);
    queueMicrotask(() =>
      report({
        cause: `the browser has no room for a draft of ${tab.title}`,
        remedy: "Save it before you leave.",
      }),
    );
  }
}

function add<Kind extends Tab>(tab: Kind) {
  stopStoring.set(
    tab.id,
    effect(() => store(tab)),
  );
  batch(() => {
    tabs.value = [...tabs.value, tab];
    activeId.value = tab.id;
  });
  return tab;
}

function forget(tab: Tab) {
  const index = tabs.value.indexOf(tab);
  stopStoring.get(tab.id)?.();
  stopStoring.delete(tab.id);
  unstored.delete(tab);
  localStorage.removeItem(prefix() + tab.id);
  batch(() => {
    tabs.value = tabs.value.filter((other) => other !== tab);
    if (activeId.value === tab.id) activeId.value = (tabs.value[index] ?? tabs.value.at(-1))?.id ?? "";
  });
}

export const newScript = () => add(ScriptTab.blank(newId()));
export const newJob = () => add(EtlTab.blank(newId()));

async function tabFor(path: string): Promise<Tab> {
  const extension = extensionOf(path);
  if (["spl", "splx", "dfx"].includes(extension)) {
    const tab = ScriptTab.blank(newId(), path);
    return tab.load().then(() => tab);
  }
  if (extension !== "toml" || baseName(path) === "spl.toml") return new DataTab(newId(), path);
  const tab = EtlTab.blank(newId(), path);
  // A file that is no job is shown as text, with the reason.
  return tab.load().then(
    () => tab,
    () => new DataTab(newId(), path),
  );
}

export async function openFile(path: string) {
  const find = () => tabs.value.find((tab) => tab.path.value === path);
  const tab = find() ?? (await tabFor(path));
  if (find()) return void (activeId.value = find()!.id);
  // Browsing leaves one preview open, and not a tab for each file.
  if (tab.kind === "data") tabs.value.filter((other) => other.kind === "data").forEach(closeTab);
  add(tab);
}

export async function closeTab(tab: Tab) {
  if (tab.kind === "script") tab.commit();
  if (tab.kind !== "data" && tab.isDirty.value) {
    const choice = await choose(`Save ${tab.title}?`, "Its changes are lost otherwise.", ["Discard", "Save"]);
    if (choice === null || (choice === "Save" && !(await tab.save()))) return;
  }
  forget(tab);
  await tab.run.close();
}

function parsed(text: string | null) {
  try {
    return JSON.parse(text ?? "null") as Stored | null;
  } catch {
    return null;
  }
}

function restore(stored: Stored) {
  if (stored.kind === "data") return add(new DataTab(stored.id, stored.path));
  const tab = add(stored.kind === "script" ? new ScriptTab(stored) : new EtlTab(stored));
  void tab.run.control({});
}

function followOtherWindow({ key, newValue }: StorageEvent) {
  const tab = tabs.value.find(({ id }) => key === prefix() + id);
  const stored = parsed(newValue);
  if (!tab) return;
  if (!stored) return forget(tab);
  // Storing it again would echo between the windows.
  stopStoring.get(tab.id)?.();
  if (tab.kind === "script" && stored.kind === "script") tab.adopt(stored);
  if (tab.kind === "etl" && stored.kind === "etl") tab.adopt(stored);
  let isChanged = false;
  stopStoring.set(
    tab.id,
    effect(() => void (isChanged ? store(tab) : tab.draft())),
  );
  isChanged = true;
}

function lookAtDisk() {
  const tab = activeTab.peek();
  // A server that has gone is reported by the next thing that the user does.
  if (tab && tab.kind !== "data") tab.lookAtDisk().catch(() => {});
}

export function restoreTabs() {
  const active = sessionStorage.getItem(prefix());
  const keys = Object.keys(localStorage).filter((key) => key.startsWith(prefix()));
  for (const stored of keys.sort().map((key) => parsed(localStorage.getItem(key))))
    if (stored) restore(stored);
  if (tabs.value.some(({ id }) => id === active)) activeId.value = active!;
  activeId.subscribe((id) => {
    sessionStorage.setItem(prefix(), id);
    lookAtDisk();
  });
  addEventListener("storage", followOtherWindow);
  addEventListener("focus", () => {
    filesChanged();
    lookAtDisk();
  });
  addEventListener("beforeunload", (event) => {
    for (const tab of tabs.value) if (tab.kind === "script") tab.commit();
    if ([...unstored].some((tab) => tab.isDirty.value)) event.preventDefault();
  });
}

import { TriangleAlert } from "lucide-preact";
import type { EtlTab } from "../state/etl-tab";
import type { ScriptTab } from "../state/script-tab";

export function DiskBanner({ tab }: { tab: ScriptTab | EtlTab }) {
  const change = tab.diskChange.value;
  if (!change) return null;
  return (
    <div class="banner" role="status">
      <TriangleAlert />
      <span class="grow">
        {tab.path.value} {change === "changed" ? "has changed on disk" : "was deleted"} since you opened it.
      </span>
      {change === "changed" && (
        <button class="button" onClick={() => tab.load()}>
          Load the file
        </button>
      )}
      <button class="button" onClick={() => tab.saveAs()}>
        Save mine as…
      </button>
    </div>
  );
}

import { Lock } from "lucide-preact";
import { render } from "preact";
import { call, problemOf, signIn } from "./api";
import { headline } from "./format";
import { loadRegistry } from "./language/registry";
import { App } from "./shell/App";
import { folder } from "./state/files";
import { restoreTabs } from "./state/tabs";
import "./styles/base.css";
import "./styles/controls.css";
import "./styles/shell.css";
import "./styles/code.css";
import "./styles/grid.css";
import "./styles/values.css";
import "./styles/etl.css";
import { Empty } from "./ui/controls";
import { report } from "./ui/messages";

// An action need not catch a call's failure: it is shown from here.
addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  report(problemOf(event.reason));
});
// The address of a new start differs only in its token.
addEventListener("hashchange", () => location.reload());

const root = document.getElementById("app")!;
try {
  await signIn();
  folder.value = (await call("folder", null)).folder;
  restoreTabs();
  render(<App />, root);
  void loadRegistry();
} catch (error) {
  const problem = problemOf(error);
  render(
    <Empty icon={Lock} title={headline(problem)}>
      <p>{problem.remedy}</p>
    </Empty>,
    root,
  );
}

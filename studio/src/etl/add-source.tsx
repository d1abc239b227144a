import { call, problemOf, type Problem } from "../api";
import { ProblemCard } from "../language/Code";
import { filesChanged } from "../state/files";
import { ask } from "../ui/messages";

/** Adds a data source to spl.toml, and gives its name. `path` is the job's. */
export async function addSource(
  path: string,
  given: Record<string, string> = {},
  problem?: Problem,
): Promise<string | undefined> {
  const field = (name: string, label: string, placeholder: string, required = false) => (
    <label class="field">
      {label}
      <input
        name={name}
        defaultValue={given[name]}
        placeholder={placeholder}
        required={required}
        autocomplete="off"
        spellcheck={false}
      />
    </label>
  );
  const body = (
    <>
      {field("name", "Name", "shop", true)}
      {field("url", "URL", "sqlite:shop.db, or postgresql://host:5432/shop", true)}
      {field("user", "User", "")}
      {field("password_env", "Environment variable that holds the password", "SHOP_PASSWORD")}
      {problem ? (
        <ProblemCard problem={problem} />
      ) : (
        <p>It is added to spl.toml in the workbench's folder.</p>
      )}
    </>
  );
  const fields = (await ask("Add a data source", body, ["Add"]))?.fields;
  if (!fields) return undefined;
  const { name = "", url = "", user = "", password_env = "" } = fields;
  try {
    await call("etl/add-source", { path, name, url, user, password_env });
  } catch (error) {
    return addSource(path, fields, problemOf(error));
  }
  filesChanged();
  return name;
}

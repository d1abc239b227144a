import { computed, signal } from "@preact/signals";
import { preference } from "./hooks";

const system = matchMedia("(prefers-color-scheme: dark)");
const systemIsDark = signal(system.matches);
system.addEventListener("change", () => (systemIsDark.value = system.matches));

/** Null to follow the system. */
const chosenIsDark = preference<boolean | null>("dark", null);

export const isDark = computed(() => chosenIsDark.value ?? systemIsDark.value);
isDark.subscribe((dark) => (document.documentElement.dataset.theme = dark ? "dark" : "light"));

export function toggleTheme() {
  chosenIsDark.value = isDark.value === systemIsDark.value ? !isDark.value : null;
}

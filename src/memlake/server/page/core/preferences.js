// The theme and the language. Both follow the system until the person chooses.

const THEME = "memlake.theme";
const LANGUAGE = "memlake.language";

export function chosenLanguage() {
  return (localStorage.getItem(LANGUAGE) ?? navigator.language).startsWith("zh") ? "zh" : "en";
}

export function toggleLanguage() {
  localStorage.setItem(LANGUAGE, chosenLanguage() === "zh" ? "en" : "zh");
  location.reload();
}

export function applyTheme() {
  document.documentElement.style.colorScheme = localStorage.getItem(THEME) ?? "";
}

export function toggleTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  if ((localStorage.getItem(THEME) ?? system) !== system) localStorage.removeItem(THEME);
  else localStorage.setItem(THEME, system === "dark" ? "light" : "dark");
  applyTheme();
}

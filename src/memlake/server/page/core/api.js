// The client of the REST API, and the token that it sends.

import { t } from "./words.js";

const TOKEN = "memlake.token";

/** Fires "changed" after a write, "listed" after a search, "warning" with its message, and "unauthorized". */
export const events = new EventTarget();
export const session = { user: "", role: "read", projects: [] };
let project = "";

export class ApiError extends Error {}

export const canWrite = () => session.role !== "read";
export const hasToken = () => Boolean(token());
export const useProject = (key) => (project = key);
export const recordPath = (id, rest = "") => `/records/${encodeURIComponent(id)}${rest}`;

export const get = (path, query = {}, signal) =>
  request("GET", `${path}?${new URLSearchParams(query)}`, { signal });
export const post = (path, body) => request("POST", path, { body, deliberate: true });
export const patch = (path, body) => request("PATCH", path, { body, deliberate: true });

/** A read that needs a body. It is not deliberate, so that looking at a memory does not count as using it. */
export const ask = (path, body, signal) => request("POST", path, { body, signal });

export async function openSession() {
  Object.assign(session, await get("/session"));
}

// A pasted token lasts, so it stays in its tab. A launch's dies with its server, so other tabs may have it.
const token = () => sessionStorage.getItem(TOKEN) ?? localStorage.getItem(TOKEN);
export const setToken = (pasted) => sessionStorage.setItem(TOKEN, pasted);

/** Take the token from a launch's link, and out of the address bar. Says whether there was one. */
export function adoptLinkToken() {
  const found = location.hash.match(/^#token=([\w-]+)$/)?.[1];
  if (!found) return false;
  sessionStorage.removeItem(TOKEN);
  localStorage.setItem(TOKEN, found);
  history.replaceState(null, "", "#");
  return true;
}

export function signOut() {
  for (const storage of [sessionStorage, localStorage]) storage.removeItem(TOKEN);
  history.replaceState(null, "", "#");
  location.reload();
}

async function request(method, path, { body, signal, deliberate = false }) {
  const headers = {
    Authorization: `Bearer ${token()}`,
    "Content-Type": "application/json",
    "X-Memlake-Deliberate": deliberate,
    "X-Memlake-Door": "web",
    "X-Memlake-Project": encodeURIComponent(project),
  };
  // The address is relative, so that a proxy may serve the page below a path of its own.
  const response = await fetch(`api/v1${path}`, {
    method,
    headers,
    signal,
    body: JSON.stringify(body),
  }).catch((error) => {
    throw signal?.aborted ? error : new ApiError(t("The server does not answer. Is it still running?"));
  });
  announceWarnings(response);
  if (response.ok) return response.json();
  if (response.status === 401) events.dispatchEvent(new Event("unauthorized"));
  const failure = await response.json().catch(() => null); // a proxy's own error is not JSON
  throw new ApiError(failure?.error?.message ?? `${response.status} ${response.statusText}`);
}

function announceWarnings(response) {
  for (const encoded of response.headers.get("X-Memlake-Warning")?.split(",") ?? []) {
    events.dispatchEvent(new CustomEvent("warning", { detail: decodeURIComponent(encoded.trim()) }));
  }
}

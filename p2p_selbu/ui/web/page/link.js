// Talks to the laptop: views come down as server-sent events, and choices go up by POST.

/** @import { View } from "./types.js" */

const SILENCE_MS = 12000; // the laptop sends something every two seconds
const RETRY_MS = 1000;
const POST_MS = 5000;

/** @type {AbortController | undefined} */
let stream;

/**
 * Follows the laptop's views until it gives a last one, or until this is called again.
 *
 * It reads the events with `fetch`, since `EventSource` shows neither a refusal's words nor a silent line.
 * @param {(view: View) => void} show
 * @param {() => void} lost Called each time that the laptop does not answer.
 */
export async function follow(show, lost) {
  stream?.abort();
  const own = new AbortController();
  stream = own;
  let silence = setTimeout(() => own.abort(), SILENCE_MS);
  const began = performance.now();
  let hasEndedWell = false;
  try {
    const response = await fetch(address("events"), { signal: own.signal, cache: "no-store" });
    if (isJson(response) && response.status !== 429 && response.status < 500)
      return show(await response.json());
    const reader = response.ok ? response.body?.getReader() : undefined;
    const decoder = new TextDecoder();
    let rest = "";
    for (let chunk = await reader?.read(); chunk && !chunk.done; chunk = await reader?.read()) {
      clearTimeout(silence);
      silence = setTimeout(() => own.abort(), SILENCE_MS);
      const lines = (rest + decoder.decode(chunk.value, { stream: true })).split("\n");
      rest = lines.pop() ?? "";
      const newest = lines.filter((line) => line.startsWith("data:")).pop();
      if (newest) show(JSON.parse(newest.slice("data:".length)));
    }
    hasEndedWell = response.ok && performance.now() - began > RETRY_MS;
  } catch (error) {
    if (!own.signal.aborted) console.warn(error);
  } finally {
    clearTimeout(silence);
  }
  if (stream !== own) return;
  // The laptop ends each stream after a while, to learn whether the phone is still there.
  if (!hasEndedWell) lost();
  setTimeout(() => stream === own && follow(show, lost), hasEndedWell ? 0 : RETRY_MS);
}

/**
 * Sends a choice once. It is never sent again, since it might then come late.
 * @param {{ choice: string, question: number, text: string }} choice
 * @returns {Promise<View | { go: string } | boolean>} What the laptop answered, or else whether it took the request.
 */
export async function send(choice) {
  const request = new AbortController();
  const timer = setTimeout(() => request.abort(), POST_MS);
  try {
    const headers = { "Content-Type": "application/json" };
    const body = JSON.stringify(choice);
    const response = await fetch(address("act"), { method: "POST", headers, body, signal: request.signal });
    return isJson(response) ? await response.json() : response.ok;
  } catch {
    return false;
  } finally {
    clearTimeout(timer);
  }
}

/**
 * The language is the phone's, unless one was switched to. That is kept in the address, to outlast a reload.
 * @param {string} name
 */
function address(name) {
  return `${name}?lang=${encodeURIComponent(location.hash.slice(1) || navigator.language)}`;
}

/** @param {Response} response */
function isJson(response) {
  return response.headers.get("Content-Type")?.startsWith("application/json") ?? false;
}

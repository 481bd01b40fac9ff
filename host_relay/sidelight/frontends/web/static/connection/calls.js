// Calls to the relay. There are no cookies, since browsers send those to every port of a host.

const CALL_MS = 30_000;
const UNREACHABLE = "The relay cannot be reached.";

/** The relay was reached, and said no. */
export class Refusal extends Error {
  /** @param {number} status @param {string} text */
  constructor(status, text) {
    super(text);
    this.status = status;
  }
}

/**
 * @param {string} name @param {object} body @param {string} token
 * @param {CryptoKey} [key] signs the call @param {AbortSignal} [signal]
 */
export async function post(name, body, token, key, signal = AbortSignal.timeout(CALL_MS)) {
  const [path, text] = [`/api/${name}`, JSON.stringify(body)];
  const headers = new Headers({
    Authorization: `Bearer ${token}`,
    "Content-Type": "application/json",
  });
  if (key) {
    const message = new TextEncoder().encode(`${path}\n${text}`);
    headers.set(
      "Signature",
      base64(await crypto.subtle.sign({ name: "ECDSA", hash: "SHA-256" }, key, message)),
    );
  }
  const response = await fetch(path, { method: "POST", headers, body: text, signal });
  // A proxy such as Tailscale answers so while the relay is down.
  if (response.status >= 502) throw new Error(UNREACHABLE);
  if (!response.ok) throw new Refusal(response.status, await response.text());
  return response;
}

/**
 * EventSource cannot send a token in a header, so this reads its format.
 * @param {Response} response
 */
export async function* events(response) {
  const reader = /** @type {ReadableStream} */ (response.body)
    .pipeThrough(new TextDecoderStream())
    .getReader();
  let unfinished = "";
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    const lines = read.value.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? "";
    for (const line of lines) if (line.startsWith("data: ")) yield JSON.parse(line.slice(6));
  }
}

/** @param {unknown} error */
export function problemOf(error) {
  return error instanceof Refusal ? error.message : UNREACHABLE;
}

/** @param {ArrayBuffer} bytes */
export function base64(bytes) {
  return btoa(String.fromCharCode(...new Uint8Array(bytes)));
}

/** @param {number} milliseconds */
export function sleep(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

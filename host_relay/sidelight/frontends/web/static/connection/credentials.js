// What this browser keeps: a token that lets it read, and a key that signs its acts.

import { Refusal, base64, post, sleep } from "./calls.js";

const TOKEN = "sidelight.token";
const CONFIRM_POLL_MS = 400;

export function storedToken() {
  return localStorage.getItem(TOKEN) ?? "";
}

/** @param {() => void} changed called when another tab signs in or pairs */
export function onNewToken(changed) {
  addEventListener("storage", (event) => event.key === TOKEN && changed());
}

/** @param {string} code from a sign-in link */
export async function signIn(code) {
  const { token } = await (await post("sign-in", { code }, storedToken())).json();
  localStorage.setItem(TOKEN, token);
}

/**
 * What the browser had is replaced only once the computer has confirmed.
 * @param {string} code @param {(digits: string) => void} show @param {AbortSignal} signal
 */
export async function pair(code, show, signal) {
  // Plain http has no `subtle`, and so no key. The private half can never be read out.
  const keys = await crypto.subtle?.generateKey({ name: "ECDSA", namedCurve: "P-256" }, false, [
    "sign",
  ]);
  const key = keys && base64(await crypto.subtle.exportKey("raw", keys.publicKey));
  const { token, digits } = await (await post("pair", { code, key }, storedToken())).json();
  signal.throwIfAborted();
  show(digits);
  await untilConfirmed(token, signal);
  if (keys) await withKeyStore("readwrite", (store) => store.put(keys.privateKey, "device"));
  localStorage.setItem(TOKEN, token);
}

/** @returns {Promise<CryptoKey | undefined>} */
export function loadKey() {
  return withKeyStore("readonly", (store) => store.get("device")).catch(() => undefined);
}

/** @param {string} token @param {AbortSignal} signal */
async function untilConfirmed(token, signal) {
  for (;;) {
    await sleep(CONFIRM_POLL_MS);
    signal.throwIfAborted();
    try {
      if ((await post("me", {}, token)).status === 200) return;
    } catch (error) {
      if (error instanceof Refusal)
        throw new Refusal(error.status, "It was not confirmed at the computer.");
    }
  }
}

/**
 * @param {IDBTransactionMode} mode @param {(store: IDBObjectStore) => IDBRequest} use
 * @returns {Promise<any>}
 */
function withKeyStore(mode, use) {
  return new Promise((resolve, reject) => {
    const opening = indexedDB.open("sidelight", 1);
    opening.onupgradeneeded = () => opening.result.createObjectStore("keys");
    opening.onerror = () => reject(opening.error);
    opening.onsuccess = () => {
      const transaction = opening.result.transaction("keys", mode);
      const request = use(transaction.objectStore("keys"));
      transaction.oncomplete = () => resolve(request.result);
      transaction.onabort = () => reject(transaction.error);
      opening.result.close();
    };
  });
}

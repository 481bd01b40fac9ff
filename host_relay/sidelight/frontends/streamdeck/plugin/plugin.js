// Sidelight's plugin for Elgato's app and OpenDeck. It passes messages between the app and the
// relay, which draws the keys and decides what they do. All that it can show itself is that the
// relay is off. ../protocol.py describes the messages.
import { readFileSync } from "node:fs"
import { readFile } from "node:fs/promises"
import process from "node:process"
import { setTimeout as sleep } from "node:timers/promises"
import { WebSocketClient } from "./websocket.js"

/** @typedef {Record<string, any>} Json */

const VERSION = 1
const RETRY_MS = 1000
const SILENCE_MS = 15000

const argument = (/** @type {string} */ name) => process.argv[process.argv.indexOf(name) + 1]
const beside = (/** @type {string} */ name) => readFileSync(new URL(name, import.meta.url))
const image = (/** @type {string} */ name) =>
  `data:image/png;base64,${beside(`images/${name}.png`).toString("base64")}`

const uuid = argument("-pluginUUID")
const { devices } = JSON.parse(argument("-info"))
const { relayFile } = JSON.parse(beside("sidelight.json").toString())
const [OFF, DARK, STRIP_OFF, STRIP_DARK] = ["off", "dark", "strip-off", "strip-dark"].map(image)

const app = new WebSocketClient()
/** @type {WebSocketClient | undefined} while it is connected */
let relay
let isOff = false // known to be, so that a start does not flash it
let marks = 0
/** @type {[string, string] | undefined} a ping, and the relay's mark that waits for its pong */
let awaited
/** @type {Map<string, Json>} what a relay that starts later must be told */
const kept = new Map()

const toApp = (/** @type {Json} */ message) => app.send(JSON.stringify(message))

/** @param {string} text @returns {Json} */
function parsed(text) {
  try {
    return JSON.parse(text) ?? {}
  } catch {
    return {}
  }
}

/** @param {Json} message */
function keep(message) {
  const { event, context, device, payload } = message
  if (event === "willAppear") kept.set(`key ${context}`, message)
  if (event === "willDisappear") kept.delete(`key ${context}`)
  if (event === "deviceDidConnect") kept.delete(`gone ${device}`)
  if (event === "deviceDidConnect") kept.set(`deck ${device}`, message)
  if (event === "deviceDidDisconnect") kept.set(`gone ${device}`, message)
  if (event === "didReceiveGlobalSettings") kept.set("settings", message)
  if (event === "setGlobalSettings") {
    kept.set("settings", { event: "didReceiveGlobalSettings", payload: { settings: payload } })
  }
}

/** The first key and the first dial of each deck say it. The rest go dark. */
function showOff() {
  const order = (/** @type {Json} */ { payload }) =>
    100 * payload?.coordinates?.row + payload?.coordinates?.column
  const inView = [...kept.values()].filter(({ event }) => event === "willAppear")
  const told = new Set()
  for (const { context, device, payload } of inView.sort((a, b) => order(a) - order(b))) {
    const isDial = payload?.controller === "Encoder"
    const [off, dark] = isDial ? [STRIP_OFF, STRIP_DARK] : [OFF, DARK]
    const picture = told.has(`${device} ${isDial}`) ? dark : off
    told.add(`${device} ${isDial}`)
    toApp({ event: "setImage", context, payload: { image: picture } })
    if (isDial) toApp({ event: "setFeedback", context, payload: { picture } })
  }
}

app.onText = (text) => {
  const message = parsed(text)
  keep(message)
  if (relay) relay.send(JSON.stringify({ ...message, at: performance.now() / 1000 }))
  else if (message.event === "keyDown") toApp({ event: "showAlert", context: message.context })
  else if (isOff && /^will(Dis)?appear$/i.test(message.event)) showOff()
}

app.onPong = (ping) => {
  if (awaited?.[0] === ping) relay?.send(awaited[1])
}

/** @param {string} text */
function fromRelay(text) {
  const message = parsed(text)
  keep(message)
  if (message.event !== "mark") return app.send(text)
  awaited = [String(++marks), text]
  app.ping(awaited[0])
}

async function talkToRelay() {
  // The file is there only while the relay runs, and its token is new at each start.
  const { url, token, socket } = JSON.parse(await readFile(relayFile, "utf8"))
  const { hostname, port } = new URL(url)
  const headers = { Authorization: `Bearer ${token}` }
  const address = socket ? { socketPath: socket } : { hostname, port }
  const client = new WebSocketClient()
  client.onText = fromRelay
  const greet = () => {
    relay = client
    isOff = false
    client.send(JSON.stringify({ event: "hello", version: VERSION, context: uuid, devices }))
    for (const message of kept.values()) client.send(JSON.stringify(message))
  }
  await client.run({ ...address, path: "/v1/streamdeck", headers }, greet, SILENCE_MS)
}

async function followRelay() {
  for (;;) {
    await talkToRelay().catch(() => {})
    relay = awaited = undefined
    if (!isOff) showOff()
    isOff = true
    await sleep(RETRY_MS)
  }
}

await app.run({ hostname: "127.0.0.1", port: argument("-port") }, () => {
  toApp({ event: argument("-registerEvent"), uuid })
  toApp({ event: "getGlobalSettings", context: uuid })
  followRelay()
})
process.exit(0) // the app has gone, and will start its own plugin when it comes back

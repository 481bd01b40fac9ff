// Sidelight's plugin for OpenCode: tells the relay on this computer what the agent is doing.
// It never throws and never makes the agent wait.
import { readFile } from "node:fs/promises"
import { connect } from "node:net"
import { join } from "node:path"

// Exists only while the relay runs.
const RELAY_FILE = "__SIDELIGHT_HOOK_JSON__"
const SILENCE_MS = 2000 // a relay that holds a request sends a space four times a second
const FLUSH_MS = 300
const MOST_QUEUED = 500
const LONGEST_REPLY = 4096
const LONGEST_OUTPUT = 16000
const WANTED =
  /^(session\.(created|updated|deleted|status|error)|message(\.part)?\.updated|(permission|question)\.(asked|replied|rejected))$/

// What the relay has a use for. Reasoning never leaves this process.
function trimmed({ type, properties }) {
  if (!WANTED.test(type)) return null
  const { info, part } = properties
  if (info) {
    const { summary, system, revert, ...rest } = info
    return { info: { ...rest, summary: summary === true } }
  }
  if (!part) return properties
  if (part.type === "compaction") return { part }
  if (part.type === "text") return part.synthetic || (part.time && !part.time.end) ? null : { part }
  if (part.type !== "tool" || part.state.status === "pending") return null
  const { status, input, output, error, time, metadata } = part.state
  const { exit, sessionId, interrupted } = metadata ?? {}
  const half = LONGEST_OUTPUT / 2
  const kept = output?.length > LONGEST_OUTPUT ? `${output.slice(0, half)}\n…\n${output.slice(-half)}` : output
  const state = { status, input, output: kept, error, time, metadata: { exit, sessionId, interrupted } }
  return { part: { ...part, state, metadata: { providerExecuted: part.metadata?.providerExecuted } } }
}

// A plain socket, since fetch would follow the user's proxy settings. Gives the reply's last word.
function post(relay, body, onTaken) {
  return new Promise((resolve) => {
    const url = new URL(relay.url)
    const socket = connect(relay.socket ? { path: relay.socket } : { host: url.hostname, port: Number(url.port) })
    let reply = ""
    socket.setTimeout(SILENCE_MS, () => socket.destroy())
    socket.on("error", () => socket.destroy())
    socket.on("close", () => resolve(reply.split(/\s/).pop()))
    socket.on("data", (chunk) => {
      onTaken()
      reply = (reply + chunk).replace(/ +/g, " ")
      if (reply.length > LONGEST_REPLY) socket.destroy()
    })
    socket.write(
      `POST ${url.pathname} HTTP/1.0\r\nHost: ${url.host}\r\nAuthorization: Bearer ${relay.token}\r\n` +
        `Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`,
    )
    socket.unref()
  })
}

export const Sidelight = async ({ client, directory }) => {
  let queue = Promise.resolve()
  let queued = 0
  let previous = ""

  // The reply only names a private file, so whoever else holds the relay's port can decide nothing.
  async function answer(relay, request, name) {
    if (!/^[0-9a-f]{32}$/.test(name)) return
    const { id, response } = JSON.parse(await readFile(join(relay.answers, name), "utf8"))
    if (id !== request.id || !["once", "reject"].includes(response)) return
    const path = { id: request.sessionID, permissionID: id }
    await client.postSessionIdPermissionsPermissionId({ path, body: { response } })
  }

  async function deliver(body, request, onTaken) {
    const relay = JSON.parse(await readFile(RELAY_FILE, "utf8"))
    const name = await post(relay, body, onTaken)
    if (request) await answer(relay, request, name)
  }

  // In order: each goes once the relay has taken the one before, which it may then hold open.
  function send(type, properties) {
    const news = type + JSON.stringify(properties)
    if (news === previous || queued >= MOST_QUEUED) return
    previous = news
    const body = JSON.stringify({ type, properties, directory, pid: process.pid, time: Date.now() })
    const request = type === "permission.asked" && properties
    queued += 1
    queue = queue
      .then(() => new Promise((next) => deliver(body, request, next).then(next, next)))
      .then(() => (queued -= 1))
  }

  return {
    event: async ({ event }) => {
      try {
        const properties = trimmed(event)
        if (properties) send(event.type, properties)
      } catch {}
    },
    dispose: async () => {
      send("sidelight.disposed", {})
      let timer
      await Promise.race([queue, new Promise((done) => (timer = setTimeout(done, FLUSH_MS)))])
      clearTimeout(timer)
    },
  }
}

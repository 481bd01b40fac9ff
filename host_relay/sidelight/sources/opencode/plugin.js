// Sidelight's plugin for OpenCode 1 and 2. It tells the relay on this computer what the agent is
// doing, and carries out what the user orders there. It never throws and never makes the agent wait.
import { execFile } from "node:child_process"
import { randomBytes } from "node:crypto"
import { readFile, readdir, unlink, writeFile } from "node:fs/promises"
import { connect } from "node:net"
import { join } from "node:path"
import process from "node:process"
import { promisify } from "node:util"

/**
 * @typedef {Record<string, any>} Json
 * @typedef {{ url: string, token: string, answers: string, socket?: string }} Relay
 * @typedef {{ id: string, sessionID: string, isQuestion: boolean }} Request
 * @typedef {{ id: string, response: "once" | "always" | "reject", message?: string,
 *   stop?: string, answers?: unknown }} Decision `stop` names a session to stop afterwards.
 * @typedef {{ act: "stop" | "prompt", sessionID: string, text: string, expires: number }} Order
 * @typedef {object} Client What one version of OpenCode is asked to do.
 * @property {(request: Request, decision: Decision) => Promise<unknown>} decide
 * @property {(sessionID: string) => Promise<unknown>} stop
 * @property {(sessionID: string, text: string) => Promise<unknown>} prompt
 * @property {(sessionID: string) => unknown} announce Tell a relay that has just started of it.
 */

// Exists only while the relay runs.
const RELAY_FILE = "__SIDELIGHT_HOOK_JSON__"
const SILENCE_MS = 2000 // a relay that holds a request sends a space four times a second
const ORDERS_MS = 400
const FLUSH_MS = 300
const ANNOUNCED_MS = 24 * 3600 * 1000
const MOST_QUEUED = 500
const MOST_KEPT = 500
const LONGEST_REPLY = 4096
const LONGEST_OUTPUT = 16000
const IS_SERVICE = process.argv.includes("--service")
const WANTED_1 =
  /^(session\.(created|updated|deleted|status|error)|message(\.part)?\.updated|(permission|question)\.(asked|replied|rejected))$/
const WANTED_2 =
  /^(session\.(created|renamed|deleted|archived|inbox\.(enqueued|delivered)|execution\.\w+|step\.(started|ended|failed)|tool\.(input\.started|called|progress|success|failed)|text\.ended|retry\.scheduled)|permission\.(asked|replied)|form\.\w+|location\.shutdown)$/

const ignore = () => {}

/** @returns {Promise<Relay>} */
const findRelay = async () => JSON.parse(await readFile(RELAY_FILE, "utf8"))

/**
 * Past MOST_KEPT, the entry that was set longest ago goes.
 * @template T @param {Map<string, T>} map @param {string} key @param {T} value
 */
function keep(map, key, value) {
  map.delete(key)
  map.set(key, value)
  if (map.size > MOST_KEPT) map.delete([...map.keys()][0])
}

/** @param {string | undefined} text */
function clipped(text) {
  const half = LONGEST_OUTPUT / 2
  return text && text.length > LONGEST_OUTPUT ? `${text.slice(0, half)}\n…\n${text.slice(-half)}` : text
}

/**
 * Gives the reply's last word. A plain socket, since fetch would follow the user's proxy settings.
 * @param {Relay} relay @param {string} body @param {() => void} onTaken
 * @returns {Promise<string>}
 */
function post(relay, body, onTaken) {
  return new Promise((resolve) => {
    const url = new URL(relay.url)
    const socket = connect(relay.socket ? { path: relay.socket } : { host: url.hostname, port: Number(url.port) })
    let reply = ""
    socket.setTimeout(SILENCE_MS, () => socket.destroy())
    socket.on("error", () => socket.destroy())
    socket.on("close", () => resolve(reply.split(/\s/).pop() ?? ""))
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

// One project's connection to the relay. Decisions and orders come only as files in the relay's
// private folder, so neither the token nor whoever else holds its port can make the agent do anything.
class Link {
  id = randomBytes(8).toString("hex")
  /** @type {Map<string, number>} when each of this project's sessions was last heard of */
  sessions = new Map()
  /** @type {Map<string, { event: Json, request: Request }>} */
  pending = new Map()
  /** @type {Promise<unknown>} */
  queue = Promise.resolve()
  queued = 0
  token = "" // of the relay that was last found

  /** @param {string | undefined} directory @param {Client} client */
  constructor(directory, client) {
    this.sender = { directory, pid: process.pid, plugin: this.id, shared: IS_SERVICE }
    this.client = client
    this.timer = setInterval(() => this.checkIn().catch(ignore), ORDERS_MS).unref()
  }

  /**
   * In order: each goes once the relay has taken the one before, which it may then hold open.
   * @param {Json} event @param {Request} [request]
   */
  send(event, request) {
    if (request) keep(this.pending, request.id, { event, request })
    if (this.queued >= MOST_QUEUED) return
    const body = JSON.stringify({ ...event, ...this.sender })
    this.queued += 1
    this.queue = this.queue
      .then(() => new Promise((next) => this.deliver(body, request, () => next(null)).then(next, next)))
      .then(() => (this.queued -= 1))
  }

  /** A turn's end takes its requests with it, with no event for each. @param {string} sessionID */
  dropRequests(sessionID) {
    for (const [id, { request }] of this.pending) if (request.sessionID === sessionID) this.pending.delete(id)
  }

  /** @param {string} body @param {Request | undefined} request @param {() => void} onTaken */
  async deliver(body, request, onTaken) {
    const relay = await findRelay()
    const name = await post(relay, body, onTaken)
    if (!request || !/^[0-9a-f]{32}$/.test(name)) return
    /** @type {Decision} */
    const decision = JSON.parse(await readFile(join(relay.answers, name), "utf8"))
    if (decision.id !== request.id || !["once", "always", "reject"].includes(decision.response)) return
    try {
      await this.client.decide(request, decision)
    } finally {
      if (decision.stop) await this.client.stop(decision.stop)
    }
  }

  async checkIn() {
    if (!this.sessions.size) return
    const relay = await findRelay()
    if (relay.token !== this.token) {
      this.token = relay.token
      for (const [id, at] of [...this.sessions]) if (Date.now() - at < ANNOUNCED_MS) await this.client.announce(id)
      for (const { event, request } of [...this.pending.values()]) this.send(event, request)
    }
    const ours = new RegExp(`^order-${this.id}-[0-9a-f]+$`)
    for (const name of await readdir(relay.answers)) if (ours.test(name)) await this.carryOut(join(relay.answers, name))
  }

  /** Whoever removes the file has the order: we to carry it out, or the relay to withdraw it. @param {string} path */
  async carryOut(path) {
    /** @type {Order} */
    const order = JSON.parse(await readFile(path, "utf8"))
    await unlink(path)
    let problem = null
    try {
      if (Date.now() > order.expires) throw new Error("the order came too late")
      if (!this.sessions.has(order.sessionID)) throw new Error("it does not have that session open")
      if (order.act === "stop") await this.client.stop(order.sessionID)
      if (order.act === "prompt") await this.client.prompt(order.sessionID, order.text)
    } catch (error) {
      problem = String(/** @type {Json} */ (error)?.message ?? JSON.stringify(error))
    }
    await writeFile(`${path}.result`, JSON.stringify({ problem }), { mode: 0o600 })
  }

  async close() {
    clearInterval(this.timer)
    let timer
    await Promise.race([this.queue, new Promise((done) => (timer = setTimeout(done, FLUSH_MS)))])
    clearTimeout(timer)
  }
}

/**
 * What the relay has a use for. Reasoning never leaves this process.
 * @param {Json} properties @returns {Json | null}
 */
function trimmed1(properties) {
  const { info, part } = properties
  if (info) return { info: { ...info, system: undefined, revert: undefined, summary: info.summary === true } }
  if (!part) return properties
  if (part.type === "compaction" || part.type === "subtask") return { part }
  if (part.type === "text") return part.synthetic || (part.time && !part.time.end) ? null : { part }
  if (part.type !== "tool" || part.state.status === "pending") return null
  const { status, input, output, error, time } = part.state
  const { exit, sessionId, interrupted, background } = part.state.metadata ?? {}
  const metadata = { exit, sessionId, interrupted, background }
  const state = { status, input, output: clipped(output), error, time, metadata }
  return { part: { ...part, state, metadata: { providerExecuted: part.metadata?.providerExecuted } } }
}

/** OpenCode 1 calls this for each project. @param {{ client: Json, directory: string }} input */
async function server({ client, directory }) {
  /** @type {Map<string, Json>} each session's agent and model, which a bare prompt would reset */
  const choices = new Map()
  let previous = ""
  // The public client has no call for a reason or a question.
  const call = (/** @type {string} */ url, /** @type {Json} */ body) =>
    client._client.post({ url, body, headers: { "Content-Type": "application/json" } })
  /** @type {Link} */
  const link = new Link(directory, {
    decide({ id, sessionID, isQuestion }, { response, message, answers }) {
      if (isQuestion) return call(`/question/${id}/${answers ? "reply" : "reject"}`, { answers })
      if (message && client._client) return call(`/permission/${id}/reply`, { reply: response, message })
      const path = { id: sessionID, permissionID: id }
      return client.postSessionIdPermissionsPermissionId({ path, body: { response } })
    },
    stop: (id) => client.session.abort({ path: { id }, throwOnError: true }),
    prompt(id, text) {
      const { agent, model, variant } = choices.get(id) ?? {}
      const body = { agent, model, variant, parts: [{ type: "text", text }] }
      return client.session.promptAsync({ path: { id }, body, throwOnError: true })
    },
    announce: (sessionID) => link.send({ type: "sidelight.attached", properties: { sessionID } }),
  })

  /** @param {Json} event */
  function forward({ type, properties: given }) {
    const properties = WANTED_1.test(type) && trimmed1(given)
    const news = properties && type + JSON.stringify(properties)
    if (!news || news === previous) return
    previous = news
    const { id, info, part, requestID, status } = given
    const sessionID = given.sessionID ?? info?.sessionID ?? part?.sessionID ?? info?.id
    if (type === "session.deleted") link.sessions.delete(sessionID)
    else if (sessionID) keep(link.sessions, sessionID, Date.now())
    if (info?.role === "user" && info.time.created >= (choices.get(sessionID)?.at ?? 0)) {
      const { agent, model, variant = model?.variant } = info
      keep(choices, sessionID, { agent, model, variant, at: info.time.created })
    }
    if (requestID) link.pending.delete(requestID)
    if (status?.type === "idle") link.dropRequests(sessionID)
    const request = type.endsWith(".asked") ? { id, sessionID, isQuestion: type === "question.asked" } : undefined
    link.send({ type, properties, time: Date.now() }, request)
  }

  return {
    event: (/** @type {Json} */ input) => (async () => forward(input.event))().catch(ignore),
    dispose() {
      link.send({ type: "sidelight.disposed", properties: {} })
      return link.close()
    },
  }
}

/** @param {string} type @param {Json} data @returns {Json | null} */
function trimmed2(type, data) {
  if (data.item) {
    const { text, metadata } = data.item.payload // without attachments
    return data.item.type === "user" ? { ...data, item: { type: "user", payload: { text, metadata } } } : null
  }
  const kept = { ...data, native: undefined, files: undefined } // `native` may hold reasoning
  if (!type.startsWith("session.tool.")) return kept
  const { exit, signal, timeout, status, sessionID } = data.metadata ?? {}
  if (type === "session.tool.progress" && !sessionID) return null
  const content = data.content?.map((/** @type {Json} */ block) => ({ type: block.type, text: clipped(block.text) }))
  return { ...kept, content, metadata: { exit, signal, timeout, status, sessionID } }
}

/** OpenCode 2 calls this for each project, all in one process. @param {Json} ctx */
function setup(ctx) {
  if (!ctx.event) return // OpenCode 1 calls it too
  const directory = ctx.location?.directory
  /** @type {Link} */
  const link = new Link(directory, {
    decide({ id, sessionID, isQuestion }, { response, message, answers }) {
      if (!isQuestion) return ctx.permission.reply({ sessionID, requestID: id, decision: response, message })
      // Plugins have no call for a form, but OpenCode's own command reaches the service.
      const form = `/api/session/${sessionID}/form/${id}`
      const request = answers
        ? ["POST", `${form}/reply`, "-d", JSON.stringify({ answer: answers })]
        : ["DELETE", message ? `${form}?message=${encodeURIComponent(message)}` : form]
      return promisify(execFile)(process.execPath, ["api", ...request], { timeout: 30000, windowsHide: true })
    },
    stop: (sessionID) => ctx.session.interrupt({ sessionID }),
    prompt: (sessionID, text) => ctx.session.prompt({ sessionID, text }),
    announce: (sessionID) => describe(sessionID).catch(ignore),
  })

  /** @param {string} sessionID */
  async function describe(sessionID) {
    const { parentID, location, title, agent, time } = await ctx.session.get({ sessionID })
    link.send({ type: "sidelight.session", data: { sessionID, parentID, location, title, agent, time } })
  }

  /** @param {Json} event */
  function forward({ type, created, data: given, location }) {
    if (!WANTED_2.test(type)) return
    const { id, sessionID } = given.form ?? given
    // Every project's copy hears every event, and some events name no project.
    const isKnown = link.sessions.has(sessionID)
    if (location ? location.directory !== directory : !isKnown) return void link.sessions.delete(sessionID)
    if (type === "session.deleted") link.sessions.delete(sessionID)
    else if (sessionID) keep(link.sessions, sessionID, Date.now())
    if (sessionID && !isKnown && type !== "session.created") link.client.announce(sessionID)
    const asks = type === "permission.asked" || type === "form.created"
    if (!asks && /^(permission|form)\./.test(type)) link.pending.delete(given.requestID ?? id)
    if (type.startsWith("session.execution.")) link.dropRequests(sessionID)
    const data = trimmed2(type, given)
    if (data) link.send({ type, created, data }, asks ? { id, sessionID, isQuestion: Boolean(given.form) } : undefined)
  }

  const stop = new AbortController()
  const listen = async () => {
    for await (const event of ctx.event.subscribe({ signal: stop.signal })) (async () => forward(event))().catch(ignore)
  }
  listen().catch(ignore)
  return () => {
    stop.abort()
    return link.close()
  }
}

// Before 1.4, OpenCode calls every export and fails to start on an object. OpenCode 2 needs one.
const isOld = process.execArgv.some((flag) => /^--user-agent=opencode\/1\.[0-3]\./.test(flag))
export default isOld ? server : { id: "sidelight", server, setup }

// As much of a WebSocket client (RFC 6455) as the plugin needs. Node 20, which the app supplies,
// has none, and installing the plugin must not need npm.
import { randomBytes } from "node:crypto"
import { request } from "node:http"

const [MORE, TEXT, CLOSE, PING, PONG] = [0, 1, 8, 9, 10]
const LARGEST_MESSAGE = 16 * 1024 * 1024
const CONNECT_MS = 20000

export class WebSocketClient {
  /** @type {(text: string) => void} */
  onText = () => {}
  /** @type {(text: string) => void} */
  onPong = () => {}
  /** @type {import("node:net").Socket | undefined} */
  #socket
  #unread = Buffer.alloc(0)
  #message = Buffer.alloc(0)

  /**
   * @param {import("node:http").RequestOptions} address
   * @param {() => void} onOpen
   * @param {number} silenceMs after which the other end counts as gone; 0 for never
   * @returns {Promise<void>} once it has closed, or could not be opened
   */
  run(address, onOpen, silenceMs = 0) {
    const headers = {
      ...address.headers,
      Connection: "Upgrade",
      Upgrade: "websocket",
      "Sec-WebSocket-Version": "13",
      "Sec-WebSocket-Key": randomBytes(16).toString("base64"),
    }
    return new Promise((closed) => {
      const opening = request({ ...address, headers, agent: false, timeout: CONNECT_MS })
      opening.on("timeout", () => opening.destroy())
      opening.on("error", () => closed())
      opening.on("response", () => closed(void opening.destroy()))
      opening.on("upgrade", (_, socket, head) => {
        this.#socket = socket.setTimeout(0).setNoDelay()
        const silence = silenceMs ? setTimeout(() => socket.destroy(), silenceMs) : undefined
        socket.on("error", () => socket.destroy())
        socket.on("end", () => socket.destroy())
        socket.on("close", () => closed(clearTimeout(silence)))
        socket.on("data", (chunk) => {
          silence?.refresh()
          this.#read(chunk)
        })
        onOpen()
        this.#read(head)
      })
      opening.end()
    })
  }

  /** Nothing is kept for a connection that is not open. @param {string} text */
  send(text) {
    this.#write(TEXT, Buffer.from(text))
  }

  /** @param {string} text comes back once the other end has read all that went before */
  ping(text) {
    this.#write(PING, Buffer.from(text))
  }

  /** @param {number} kind @param {Buffer} data */
  #write(kind, data) {
    const size = data.length
    const length = Buffer.alloc(size < 126 ? 0 : size < 65536 ? 2 : 8)
    if (length.length === 2) length.writeUInt16BE(size)
    if (length.length === 8) length.writeBigUInt64BE(BigInt(size))
    const start = Buffer.of(0x80 | kind, 0x80 | (size < 126 ? size : size < 65536 ? 126 : 127))
    const mask = randomBytes(4)
    const masked = data.map((byte, index) => byte ^ mask[index % 4])
    if (this.#socket?.writable) this.#socket.write(Buffer.concat([start, length, mask, masked]))
  }

  /** @param {Buffer} chunk */
  #read(chunk) {
    this.#unread = Buffer.concat([this.#unread, chunk])
    while (this.#unread.length >= 2) {
      const bytes = this.#unread
      const short = bytes[1] & 0x7f
      const start = short < 126 ? 2 : short === 126 ? 4 : 10
      if (bytes.length < start) return
      const size =
        short < 126 ? short : short === 126 ? bytes.readUInt16BE(2) : Number(bytes.readBigUInt64BE(2))
      const kind = bytes[0] & 0x0f
      if (kind === CLOSE || this.#message.length + size > LARGEST_MESSAGE) {
        return void this.#socket?.destroy()
      }
      if (bytes.length < start + size) return
      this.#unread = bytes.subarray(start + size)
      this.#take(kind, bytes.subarray(start, start + size), bytes[0] >= 0x80)
    }
  }

  /** @param {number} kind @param {Buffer} data @param {boolean} isLast */
  #take(kind, data, isLast) {
    if (kind === PING) this.#write(PONG, data)
    if (kind === PONG) this.onPong(data.toString())
    if (kind !== TEXT && kind !== MORE) return
    const message = Buffer.concat([this.#message, data])
    this.#message = isLast ? Buffer.alloc(0) : message
    if (isLast) this.onText(message.toString())
  }
}

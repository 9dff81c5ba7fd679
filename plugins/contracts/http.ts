import type { IncomingMessage } from 'node:http'
import type { Duplex } from 'node:stream'
import type { Context } from 'koa'
import { service, type ErrorKind, type PluginContext } from '../../kernel/index.ts'

export const HTTP_STATUSES: Record<ErrorKind, number> = {
  invalid: 400,
  unauthorized: 401,
  forbidden: 403,
  not_found: 404,
  conflict: 409,
  too_large: 413,
  unavailable: 503,
}

/** With the value `cli`, marks an owner request as that of a command. No value raises a caller's privileges. */
export const CALLER_HEADER = 'backchannel-caller'

export type HttpContext = Context

/** The content of a listener's endpoint file in the data directory. */
export interface Endpoint {
  port: number
  token: string
  /** The service's process id. After it exits, another process may bind `port`, and must not be sent `token`. */
  pid?: number
}

export interface ListenerOptions {
  /**
   * The name of the endpoint file in the data directory, which persists the token and publishes the port to local
   * clients.
   */
  file: string
  /** `null` lets the operating system assign a port. */
  port: number | null
  /** The config key to name in the error message if the port is in use. */
  portKey: string
  /** Receives only requests with an allowed Host and Origin. A BackchannelError becomes a JSON error response. */
  handle(http: HttpContext): Promise<void>
  upgrade?(request: IncomingMessage, socket: Duplex, head: Buffer): void
  /** Closes long-lived requests, after the listener has stopped accepting connections. */
  drain?(): unknown
}

export interface Listener {
  /** `http://127.0.0.1:PORT`. Available once all plugins are ready. */
  readonly origin: string
  readonly token: string
  /** Replaces the token in memory and in the endpoint file, and closes the streams opened with the old token. */
  rotateToken(): void
  /** Throws `unauthorized` unless this is the listener's token, bare or as a `Bearer` header value. */
  assertToken(candidate: string): void
}

/** Loopback listeners with Host and Origin checks, each with its own token. */
export interface Http {
  /** Returns the owner app's URL for remote access, if configured, with no trailing slash and no token. */
  getPublicUrl(): string | undefined
  /** Listens from the time that plugins are ready until the calling plugin drains. */
  listen(ctx: PluginContext, options: ListenerOptions): Listener
  /** Parses a request's JSON body, enforcing the size and depth limits. Returns `undefined` for an empty body. */
  readJson(request: IncomingMessage, maxBytes?: number): Promise<unknown>
}

export const Http = service<Http>('http@2')

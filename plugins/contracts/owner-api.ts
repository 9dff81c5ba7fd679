import { collection, service, type Static } from '../../kernel/index.ts'
import type { HttpContext } from './http.ts'
import type { PublishOptions } from './owner-events.ts'

/** A route for non-JSON content, such as file bytes. The token is checked only for paths under `/api/`. */
export interface OwnerRoute {
  method: 'GET' | 'POST'
  path: RegExp
  handle(http: HttpContext, captures: string[]): Promise<void>
}

export const OwnerRoutes = collection<OwnerRoute>('owner-api.routes@1')

/** Every known action, by name. A contract extends it with `declare module`. */
export interface KnownActions {}
/** The payload of every known event, by event type. A contract extends it with `declare module`. */
export interface KnownEvents {}

export type ActionInput<Name extends keyof KnownActions> = Static<KnownActions[Name]['input']>
export type ActionOutput<Name extends keyof KnownActions> = Static<KnownActions[Name]['output']>
export type OwnerClient = <Name extends keyof KnownActions>(
  name: Name,
  input: ActionInput<Name>,
) => Promise<ActionOutput<Name>>

export interface OwnerApi {
  /** Sends an event to every client, or to those of `options.topic`. Call it only for committed changes. */
  publish<T extends keyof KnownEvents>(type: T, data: KnownEvents[T], options?: PublishOptions): void
  /** Returns a signature of `subject`, valid until the owner token is rotated. */
  sign(subject: string): string
  verifySignature(subject: string, signature: string): boolean
  /** As `sign`, for a URL in a response or event. Each device receives its own signature, valid until it is revoked. */
  signUrl(subject: string): string
  /** Whether `signature` is valid for `subject`. Revoking the device that it belongs to then aborts the response. */
  authorizeUrl(http: HttpContext, subject: string, signature: string): boolean
  /** Whether a running credential provider has this device. */
  hasDevice(deviceId: string): boolean
  /** Closes the sockets, long polls, uploads and downloads of a device that has been revoked. */
  disconnectDevice(deviceId: string): void
  /** `http://127.0.0.1:PORT`. Available once all plugins are ready. */
  readonly origin: string
}

export const OwnerApi = service<OwnerApi>('owner-api@2')

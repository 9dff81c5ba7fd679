// The companion's protocol: JSON frames on a loopback WebSocket.
import type { PageReport } from './browser.ts'
import type { CompanionSettings, CompanionState } from './companion.ts'
import type { WakeOutcome } from './driver-wakes.ts'

export interface WakeRequest {
  id: string
  /** If omitted, a new conversation is started. */
  conversationId?: string
  model?: string
  effort?: string
  isPairing: boolean
  isManual: boolean
  isPatient: boolean
}

export interface CompanionCalls {
  unblock(request: { conversationId: string }): WakeOutcome | undefined
  wake(request: WakeRequest): WakeOutcome
  /** Returns the outcome of the wake `id`, waiting for it if it is still in progress. */
  recover(wake: { id: string }): WakeOutcome | undefined
  open(): void
  login(): void
  refreshModels(): void
  refreshConnector(): void
  inspect(): PageReport
  quit(): void
}

export type ServiceFrame =
  | { type: 'call'; id: number; name: keyof CompanionCalls; input: unknown; settings: CompanionSettings }
  | { type: 'prompt'; id: number; text: string }
  | { type: 'cancel'; id: number }

export type CompanionFrame =
  /** Sent as the first frame and after each state change. */
  | { type: 'state'; state: CompanionState }
  | { type: 'phase'; id: number; text: string }
  /** The page is ready to submit. The service replies with `prompt` or `cancel`. */
  | { type: 'commit'; id: number }
  | { type: 'result'; id: number; value: unknown }
  | { type: 'error'; id: number; message: string }

/** The task that a companion process is spawned for. It replies once, with `{ value }` or `{ error }`. */
export type CompanionTask =
  | { name: 'serve'; directory: string; version: string }
  | { name: 'inspect'; file: string; settings: CompanionSettings }
  /** Returns the path of the Chromium that Playwright manages. */
  | { name: 'locate' }

// The companion's address, settings and state.
import type { BrowserModel, BrowserStatus } from './browser.ts'

/**
 * Incremented only for a change that is incompatible with an older companion. `state` frames and `quit` never change.
 */
export const COMPANION_PROTOCOL = 2

/** The file in the companion's directory that contains a `CompanionAddress`. */
export const COMPANION_FILE = 'companion.json'

export interface CompanionAddress {
  port: number
  token: string
  /** Shown to the owner if the companion stops responding. */
  pid?: number
}

/** Settings that cannot change without restarting Chromium. */
export interface LaunchSettings {
  executable: string
  headless: boolean
  args: string[]
  origin: string
  blockList: string[]
}

/** Sent with every call, so that a config change applies immediately. */
export interface CompanionSettings {
  launch: LaunchSettings
  connectorName: string
  /** The URL path at which a new conversation is started. */
  newChatPath: string
  mayApprove: boolean
  selectors: Record<string, string>
  phrases: Record<string, string[]>
  waitsMs: Record<
    'phase' | 'load' | 'mention' | 'control' | 'stop' | 'acceptance' | 'hold' | 'pairingCard' | 'refresh',
    number
  >
  pausesMs: Record<'load' | 'unavailable' | 'rateLimit', number>
}

export interface CompanionState extends Pick<
  BrowserStatus,
  'session' | 'isSigningIn' | 'problem' | 'notice' | 'rateLimitedUntil'
> {
  protocol: number
  version: string
  pid: number
  /** Present while Chromium is running. */
  launch?: LaunchSettings
  /** The models of the most recently signed-in account. */
  models: BrowserModel[]
}

import { service, Type, type Static } from '../../kernel/index.ts'
import { AgentOffer } from './agent-offers.ts'
import { action } from './owner-actions.ts'

export type BrowserModel = NonNullable<AgentOffer['models']>[number]

export const BrowserStatus = Type.Object({
  state: Type.Enum(['not_installed', 'installing', 'stopped', 'starting', 'running', 'failed']),
  /** Explains `state` to the owner and gives the next step. */
  text: Type.String(),
  /** Download progress while `state` is `installing`. */
  percent: Type.Optional(Type.Integer()),
  /** The process id of the companion. */
  pid: Type.Optional(Type.Integer()),
  session: Type.Enum(['unknown', 'signed_in', 'signed_out']),
  /** The sign-in window is open, with no automation attached. No prompt is sent until it is closed. */
  isSigningIn: Type.Optional(Type.Boolean()),
  /** The latest site or browser error that requires action by the owner. */
  problem: Type.Optional(Type.String()),
  /** What was unavailable in the latest wake: the requested model or the connector mention. */
  notice: Type.Optional(Type.String()),
  /** No prompt is sent and no page is loaded before this time. */
  rateLimitedUntil: Type.Optional(Type.Integer()),
  /** The companion runs an older version or has outdated launch settings. */
  needsRestart: Type.Boolean(),
  models: Type.Array(Type.Unsafe<BrowserModel>({ type: 'object' })),
})
export type BrowserStatus = Static<typeof BrowserStatus>

/** The page state that the driver detects. It contains no conversation text. */
export const PageReport = Type.Object({
  state: Type.Enum([
    'ready',
    'generating',
    'approval',
    'signed_out',
    'unavailable',
    'conversation_full',
    'rate_limited',
    'challenge',
    'unknown',
  ]),
  detail: Type.String(),
  /** The selectors required for sending that match no element, by name. */
  failed: Type.Record(Type.String(), Type.String()),
  /** How many visible elements each selector matches. */
  matches: Type.Record(Type.String(), Type.Integer()),
  hasDraft: Type.Boolean(),
})
export type PageReport = Static<typeof PageReport>

/** Provides only actions. The owner app enables its browser feature if any plugin provides this service. */
export const Browser = service<object>('browser@1')

export const browserActions = {
  'browser.status': action('Returns whether the companion is running and signed in.', {}, BrowserStatus),
  'browser.install': action('Locates Chromium or starts downloading it. The sign-in is preserved.', {}, BrowserStatus),
  'browser.start': action(
    'Starts the companion, and keeps it running. Closes an open sign-in window.',
    {},
    BrowserStatus,
  ),
  'browser.stop': action('Stops the companion until it is started again.', {}, BrowserStatus),
  'browser.login': action('Opens ChatGPT with no automation attached, for the owner to sign in.', {}, BrowserStatus),
  'browser.refreshModels': action("Reads the account's models and efforts from the page.", {}, BrowserStatus),
  'browser.refreshConnector': action(
    'Trusts the app that currently has the configured connector name.',
    {},
    BrowserStatus,
  ),
  'browser.inspect': action('Returns the state that the driver detects on the open page.', {}, PageReport),
}

declare module './owner-api.ts' {
  interface KnownActions extends Readonly<typeof browserActions> {}
  interface KnownEvents {
    'browser.changed': BrowserStatus
  }
}

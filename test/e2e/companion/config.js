// The config shared by all browser tests.
import { findChromium } from '../../support/programs.js'

/** The `browser` config key: headless, with DNS resolution disabled so that only loopback is reachable. */
export const createBrowserConfig = (origin, waitsMs) => ({
  origin,
  executable: findChromium(),
  headless: true,
  args: [
    '--no-sandbox',
    '--disable-quic',
    '--no-proxy-server',
    '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
  ],
  waitsMs: { hold: 100, ...waitsMs },
})

export const createAutomationConfig = (origin, { waitsMs, retryTimings, browser, ...rest } = {}) => ({
  connectorName: 'Backchannel',
  retryTimings: { conversationLoadIntervalSeconds: 0, conversationUnavailableCooldownSeconds: 0, ...retryTimings },
  browser: { ...createBrowserConfig(origin, waitsMs), ...browser },
  ...rest,
})

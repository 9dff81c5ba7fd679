import { chromium } from 'playwright-core'
import { findChromium } from './programs.js'

/** A name that is not localhost, so pages under it are not a secure context. It resolves to loopback. */
export const OTHER_HOST = 'backchannel.test'

const args = [
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--disable-quic',
  '--no-first-run',
  `--host-resolver-rules=MAP ${OTHER_HOST} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1`,
]

export const launchChromium = (executablePath = findChromium()) => chromium.launch({ executablePath, args })

import { hash } from 'node:crypto'
import { URL_PATTERNS } from './selectors.ts'
import type { HttpFault, Tab } from './tab.ts'

export type AuthSession =
  { state: 'signed_in'; account: string } | { state: 'signed_out' } | { state: 'unknown'; fault?: HttpFault }

interface SessionBody {
  user?: { id?: string }
  account?: { id?: string }
  error?: unknown
  expires?: string
}

/** Runs in the page, so that the access token in the response never leaves it. */
async function requestSession({ path, timeoutMs }: { path: string; timeoutMs: number }): Promise<AuthSession> {
  const response = await fetch(path, {
    signal: AbortSignal.timeout(timeoutMs),
    headers: { 'cache-control': 'no-cache' },
  })
  const { status, headers } = response
  if (headers.get('cf-mitigated') === 'challenge') return { state: 'unknown', fault: { kind: 'challenge' } }
  if (status === 429) {
    return { state: 'unknown', fault: { kind: 'throttled', retryAfter: headers.get('retry-after') ?? undefined } }
  }
  if (status !== 200) return { state: status === 401 ? 'signed_out' : 'unknown' }
  const { user, account, error, expires } = ((await response.json()) ?? {}) as SessionBody
  if (!user || error || Date.parse(expires ?? '') < Date.now()) return { state: 'signed_out' }
  return { state: 'signed_in', account: JSON.stringify([user.id, account?.id]) }
}

/** Uses the session endpoint, because a signed-out page also has a composer. */
export async function fetchAuthSession(tab: Tab, timeoutMs: number): Promise<AuthSession> {
  const path = tab.getPath()
  if (path === undefined) return { state: tab.page.url().startsWith('http') ? 'signed_out' : 'unknown' }
  if (URL_PATTERNS.signInPage.test(path)) return { state: 'signed_out' }
  const session = await tab.page
    .evaluate(requestSession, { path: URL_PATTERNS.session, timeoutMs })
    .catch((): AuthSession => ({ state: 'unknown' }))
  return session.state === 'signed_in' ? { ...session, account: hash('sha256', session.account) } : session
}

import { join } from 'node:path'
import { send } from '@koa/send'
import { BackchannelError } from '../../../kernel/index.ts'
import { packageRoot } from '../../lib/package.ts'
import type { HttpContext } from '../../contracts/index.ts'

const UI_DIRECTORY = join(packageRoot, 'dist', 'ui')
const YEAR_MS = 365 * 24 * 3600 * 1000

/** Agent text is untrusted, so injected markup must be unable to run scripts or load external resources. */
const CONTENT_SECURITY_POLICY = [
  "default-src 'self'",
  "img-src 'self' blob: data:",
  "object-src 'none'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join('; ')

/** Serves the built app. Its files contain no secret and no data, so they need no token. */
export async function serveApp(http: HttpContext): Promise<void> {
  const isAppRoute = !http.path.includes('.') && !http.path.startsWith('/mcp')
  const isHashedAsset = http.path.startsWith('/assets/')
  http.set({ 'Content-Security-Policy': CONTENT_SECURITY_POLICY, 'Referrer-Policy': 'no-referrer' })
  http.vary('Accept-Encoding')
  const file = isAppRoute ? '/index.html' : http.path
  const isReadMethod = http.method === 'GET' || http.method === 'HEAD'
  const sentPath =
    isReadMethod &&
    (await send(http, file, {
      root: UI_DIRECTORY,
      immutable: isHashedAsset,
      maxage: isHashedAsset ? YEAR_MS : 0,
    }).catch(() => false))
  if (!sentPath) {
    throw new BackchannelError(
      'not_found',
      'not_found',
      'This is the owner app, which has no such page. Agents use the MCP port.',
    )
  }
}

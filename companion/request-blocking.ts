import { RE2JS } from 're2js'
import { CHATGPT_ORIGIN, CONVERSATION_PATH } from '../plugins/contracts/chatgpt-urls.ts'
import type { LaunchSettings } from '../plugins/contracts/companion.ts'
import { URL_PATTERNS } from './page/selectors.ts'
import { UnsentError, summarizeError } from './errors.ts'

/** RE2 matches in linear time, so no pattern can hang the companion. */
function compilePattern(pattern: string, index: number): RE2JS {
  try {
    return RE2JS.compile(pattern)
  } catch (error) {
    throw new UnsentError('needs_owner', `agentChat.automation.requestBlockList.${index}: ${summarizeError(error)}`)
  }
}

const isEssentialPath = (path: string): boolean =>
  path === '/' ||
  path === URL_PATTERNS.session ||
  [URL_PATTERNS.send, URL_PATTERNS.history, CONVERSATION_PATH].some((pattern) => pattern.test(path))

/** Patterns are written for chatgpt.com, so a URL on `origin` is matched as if it had that origin. */
export function createRequestBlocker({
  blockList,
  origin,
}: Pick<LaunchSettings, 'blockList' | 'origin'>): (url: URL) => boolean {
  const patterns = blockList.map(compilePattern)
  return (url) => {
    const isSiteOrigin = url.origin === origin
    const canonicalUrl = isSiteOrigin ? CHATGPT_ORIGIN + url.pathname + url.search : url.href
    return (
      !(isSiteOrigin && isEssentialPath(url.pathname)) &&
      patterns.some((pattern) => pattern.matcher(canonicalUrl).find())
    )
  }
}

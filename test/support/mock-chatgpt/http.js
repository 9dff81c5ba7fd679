const YEAR_SECONDS = 365 * 24 * 3600

export const CHALLENGE_HEADERS = { 'cf-mitigated': 'challenge' }

export function sendResponse(response, status, type, body, headers) {
  response.writeHead(status, { 'content-type': `${type}; charset=utf-8`, 'cache-control': 'no-store', ...headers })
  response.end(body)
}
export const sendHtml = (response, status, body, headers) => sendResponse(response, status, 'text/html', body, headers)
export const sendJson = (response, status, value, headers) =>
  sendResponse(response, status, 'application/json', JSON.stringify(value), headers)

export const buildRetryHeader = ({ retryAfter }) => (retryAfter === null ? {} : { 'retry-after': retryAfter })

// Cookies are not scoped by port, so the name includes it.
const getSessionCookie = (siteState) => `session-${new URL(siteState.origin).port}=signed-in`
export const buildSignInHeader = (siteState) => ({
  'set-cookie': `${getSessionCookie(siteState)}; Max-Age=${YEAR_SECONDS}; Path=/; HttpOnly; SameSite=Lax`,
})

/** Returns the account of `request`, or `null` if it is signed out. */
export function getAccount(siteState, request) {
  const { signedIn, account } = siteState.switches
  const hasCookie = request.headers.cookie?.includes(getSessionCookie(siteState))
  return signedIn === true || (signedIn === 'cookie' && hasCookie) ? account : null
}

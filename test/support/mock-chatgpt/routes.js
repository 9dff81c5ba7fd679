import { json as readJson } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import {
  renderAppDocument,
  CHALLENGE_HTML,
  FORBIDDEN_HTML,
  SHARED_HTML,
  SIGN_IN_HTML,
  UNRECOGNISED_HTML,
} from './documents.js'
import {
  getAccount,
  CHALLENGE_HEADERS,
  sendHtml,
  sendJson,
  sendResponse,
  buildRetryHeader,
  buildSignInHeader,
} from './http.js'
import { handleSubmit } from './submit.js'

const APP_PATH = /^(?:\/g\/(?<segment>[^/]+))?(?:\/c\/(?<conversationId>[^/]+)|\/project)?\/?$/
const DAY_MS = 86_400_000

function handleApp({ siteState, response, account, segment, conversationId, settingsAppId }) {
  const thread = siteState.threads.get(conversationId)
  const switches = thread?.getSwitches() ?? siteState.switches
  const { load, generation, language, cardFault } = switches
  if (cardFault === 'lost-on-reload') thread?.cards.dropShownCards()
  const page = renderAppDocument(siteState.assets, {
    generation,
    language,
    load,
    isGuest: !account,
    segment,
    conversationId,
    settingsAppId,
  })
  const faults = {
    throttled: () => sendHtml(response, 429, page, buildRetryHeader(switches)),
    challenge: () => sendHtml(response, 403, CHALLENGE_HTML, CHALLENGE_HEADERS),
    'challenge-page': () => sendHtml(response, 200, CHALLENGE_HTML),
    forbidden: () => sendHtml(response, 403, FORBIDDEN_HTML),
    'sign-in': () => sendHtml(response, 302, '', { location: '/auth/login' }),
    unrecognised: () => sendHtml(response, 200, UNRECOGNISED_HTML),
    hang: () => {},
  }
  return load in faults ? faults[load]() : sendHtml(response, 200, page)
}

function handleSignIn({ siteState, response }) {
  siteState.switches.signedIn ||= 'cookie'
  sendHtml(response, 302, '', { location: '/', ...buildSignInHeader(siteState) })
}

function handleSession({ siteState, response, account }) {
  const { session, plan } = siteState.switches
  if (session === 'hang') return
  if (session === 'challenge') return sendHtml(response, 403, CHALLENGE_HTML, CHALLENGE_HEADERS)
  const validSession = {
    user: { id: `user-${account}`, name: account, email: `${account}@example.test` },
    account: { id: `account-${account}`, planType: plan, structure: 'personal' },
    expires: new Date(Date.now() + DAY_MS),
    accessToken: 'mock-access-token',
  }
  const expiredSession = { ...validSession, expires: new Date(Date.now() - DAY_MS) }
  const bodies = {
    ok: validSession,
    empty: {},
    null: null,
    error: { ...validSession, error: 'RefreshAccessTokenError' },
    expired: expiredSession,
  }
  sendJson(response, 200, account ? bodies[session] : {})
}

async function handleHistory({ siteState, response, account, conversationId }) {
  const thread = siteState.threads.get(conversationId)
  const switches = thread?.getSwitches() ?? siteState.switches
  await sleep(switches.historyMs, undefined, { ref: false })
  if (switches.load === 'throttled-history')
    return sendJson(response, 429, { detail: 'Too many requests' }, buildRetryHeader(switches))
  if (switches.load.startsWith('unavailable')) return sendJson(response, 500, { detail: 'Unable to load conversation' })
  if (thread?.conversation.account !== account) return sendJson(response, 404, { detail: 'Conversation not found' })
  sendJson(response, 200, thread.getSnapshot())
}

function handleConversationList({ siteState, response, account }) {
  const accountConversations = siteState.site.conversations.filter((conversation) => conversation.account === account)
  sendJson(response, 200, {
    items: accountConversations.map(({ id, url, work }) => ({ id, path: new URL(url).pathname, work })),
  })
}

async function handleRefresh({ siteState, request, response }) {
  const { name } = await readJson(request)
  siteState.recordEvent('refreshes', { connector: name })
  const { refresh, refreshMs } = siteState.switches
  if (refresh !== 'hang')
    siteState.scheduleChange(refreshMs, () => sendJson(response, refresh === 'fails' ? 500 : 200, {}))
}

function handleChallengeAnswer({ siteState, response }) {
  siteState.recordEvent('clicks', { name: 'challenge' })
  sendHtml(response, 403, CHALLENGE_HTML, CHALLENGE_HEADERS)
}

const DOCUMENTS = [
  [APP_PATH, handleApp],
  [/^\/settings\/plugins-settings\/plugin_(?<settingsAppId>[\w-]+)$/, handleApp],
  [/^\/auth\/callback$/, handleSignIn],
  [/^\/auth\//, ({ response }) => sendHtml(response, 200, SIGN_IN_HTML)],
  [/^\/share\//, ({ response }) => sendHtml(response, 200, SHARED_HTML)],
]
const RESOURCES = [
  [/^\/api\/auth\/session$/, handleSession],
  [/^\/backend-(api|anon)\/(f\/)?(conversation|steer_turn)$/, handleSubmit],
  [/^\/backend-api\/(f\/)?conversations?\/(?<conversationId>[^/]+)$/, handleHistory],
  [/^\/backend-api\/(.+\/)?conversations$/, handleConversationList],
  [/^\/backend-api\/me$/, ({ response }) => sendJson(response, 401, { detail: 'Unauthorized' })],
  [/\/sync_actions$/, handleRefresh],
  [/\/rgstr$/, ({ response }) => sendJson(response, 202, {})],
  [
    /^\/cdn\/assets\/app\.js$/,
    ({ siteState, response }) => sendResponse(response, 200, 'text/javascript', siteState.assets.script),
  ],
  [/^\/cdn-cgi\/.*\.js$/, ({ response }) => sendResponse(response, 200, 'text/javascript', '')],
  [/^\/cdn-cgi\/.*\/answer$/, handleChallengeAnswer],
]

export async function routeRequest(siteState, request, response) {
  const [path] = request.url.split('?')
  const matchedRoute = [...DOCUMENTS, ...RESOURCES].find(([pattern]) => pattern.test(path))
  siteState.recordEvent('requests', { method: request.method, path: request.url })
  if (!matchedRoute) return sendJson(response, 404, { detail: 'Not found' })
  const [pattern, handler] = matchedRoute
  const { groups } = pattern.exec(path)
  await handler({ siteState, request, response, path, account: getAccount(siteState, request), ...groups })
  if (!DOCUMENTS.includes(matchedRoute)) return
  const status = response.headersSent ? response.statusCode : undefined
  siteState.recordEvent('loads', { path: request.url, status, conversationId: groups?.conversationId })
}

import { json as readJson } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { CHALLENGE_HTML } from './documents.js'
import { CHALLENGE_HEADERS, sendHtml, sendJson, buildRetryHeader } from './http.js'

const openStream = (response) => response.writeHead(200, { 'content-type': 'text/event-stream; charset=utf-8' })
const formatEvent = (value) => `data: ${JSON.stringify(value)}\n\n`
const DONE_EVENT = 'data: [DONE]\n\n'

// Chromium retries a request if a keep-alive socket closes, but not after a malformed response.
const sendMalformedResponse = (response) =>
  response.socket.end('HTTP/1.1 200 OK\r\nContent-Length: 1\r\nContent-Length: 2\r\n\r\n')

// A partial response also prevents a retry, which would reach the next test's site on the same port.
const stallResponse = (response) => void response.socket.write('HTTP/1.1 2')

/** Handlers for the outcomes in which the server does not store the prompt. */
const REJECTION_HANDLERS = {
  'signed-out': (response) => sendJson(response, 401, { detail: { code: 'token_expired' } }),
  'not-found': (response) => sendJson(response, 404, { detail: { code: 'conversation_not_found' } }),
  'rate-limited': (response, switches) =>
    sendJson(response, 429, { detail: 'Too many requests' }, buildRetryHeader(switches)),
  challenge: (response) => sendHtml(response, 403, CHALLENGE_HTML, CHALLENGE_HEADERS),
  'too-long': (response) => sendJson(response, 413, { detail: { code: 'message_length_exceeds_limit' } }),
  'too-large': (response) => openStream(response).end(formatEvent({ error_code: 'input_too_large' }) + DONE_EVENT),
  'conversation-full': (response) =>
    openStream(response).end(formatEvent({ error_code: 'conversation_too_large' }) + DONE_EVENT),
  dropped: sendMalformedResponse,
  hang: stallResponse,
  aborted: () => {},
}

function determineOutcome({ request, path, account }, { conversationId }, thread, { send }) {
  if (request.socket.destroyed) return 'aborted'
  if (!account && !path.startsWith('/backend-anon/')) return 'signed-out'
  if (conversationId && thread?.conversation.account !== account) return 'not-found'
  return send === 'ok' ? 'accepted' : send
}

function acceptPrompt(siteState, thread, { id, text, mention }, prompt) {
  prompt.steered = thread.conversation.generating
  if (prompt.steered) {
    thread.getLatestTurn().steers.push({ id, text })
    void siteState.notifyChange()
    return thread.getLatestTurn()
  }
  const turn = thread.beginTurn({ id, text, mention, error: prompt.outcome === 'delivery-timeout' && prompt.outcome })
  if (prompt.outcome === 'response-error') void thread.endTurn(turn, { error: prompt.outcome })
  else void thread.runAgent(turn, siteState.site.agent)
  return turn
}

/** Handles a prompt submitted by a page. */
export async function handleSubmit(context) {
  const { siteState, request, response, account } = context
  const body = await readJson(request)
  const { conversationId, text, mention, model, effort, mode, segment, attachments } = body
  let thread = siteState.threads.get(conversationId)
  const switches = { ...(thread?.getSwitches() ?? siteState.switches) }
  const prompt = siteState.recordEvent('prompts', {
    conversationId,
    text,
    mention: mention?.name,
    appId: mention?.id,
    model,
    effort,
    mode,
    project: !!segment?.startsWith('g-p-'),
    account,
    attachments,
    steered: false,
    outcome: 'pending',
  })
  if (switches.acceptMs) await sleep(switches.acceptMs, undefined, { ref: false })
  prompt.outcome = determineOutcome(context, body, thread, switches)
  if (prompt.outcome in REJECTION_HANDLERS) return REJECTION_HANDLERS[prompt.outcome](response, switches)

  thread ??= siteState.addThread({ turns: 0, segment, account, work: mode === 'work' })
  prompt.conversationId = thread.conversation.id
  const turn = acceptPrompt(siteState, thread, body, prompt)
  if (prompt.outcome === 'lost-answer') return sendMalformedResponse(response)
  if (prompt.outcome === 'silent') return stallResponse(response)
  openStream(response).write(formatEvent({ conversation_id: thread.conversation.id }))
  await siteState.waitUntil(() => !turn.running || !thread.conversation.generating)
  response.end(DONE_EVENT)
}

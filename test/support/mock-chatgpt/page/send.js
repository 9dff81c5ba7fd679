import { getSelection } from './choices.js'
import { bootData, setState, isGenerating, isNew, recordEvent, sleep, state, sendToServer } from './state.js'

const initialPath = location.pathname
const prefix = bootData.segment ? `/g/${bootData.segment}` : ''

function getSendPath(isSteering) {
  if (isSteering) return '/backend-api/f/steer_turn'
  return bootData.isGuest ? '/backend-anon/f/conversation' : state.switches.sendPath
}

function showProvisionalUrl(turn) {
  if (state.conversationId) return
  history.pushState(null, '', `${prefix}/c/${isNew ? 'local-chatgpt%3A' : 'WEB:'}${turn.id}`)
}

async function setConversationId(conversationId) {
  if (state.conversationId) return
  setState({ conversationId })
  sendToServer('watch', { conversationId })
  await sleep(state.switches.durableIdMs)
  history.replaceState(null, '', `${prefix}/c/${conversationId}`)
}

/** Resolves to the stream's first event, or to `{ error_code }` if the request fails. */
async function postPrompt(path, body) {
  try {
    const headers = { 'content-type': 'application/json', accept: 'text/event-stream' }
    const response = await fetch(path, { method: 'POST', headers, body: JSON.stringify(body) })
    if (!response.ok) return { error_code: response.status }
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader()
    const { value } = await reader.read()
    void drainStream(reader).catch(() => {})
    return JSON.parse(/^data: (.*)/.exec(value)[1])
  } catch {
    return { error_code: 'failed' }
  }
}

async function drainStream(reader) {
  while (!(await reader.read()).done);
}

function handleRejection(turn, content, code) {
  const notice = { 429: 'rate-limit', 401: 'session-expired', conversation_too_large: 'length-limit' }[code]
  const otherTurns = state.optimisticTurns.filter((other) => other !== turn)
  if (notice) {
    if (!state.conversationId) history.replaceState(null, '', initialPath)
    state.editor.setContent(content)
    return setState({ notice, optimisticTurns: otherTurns })
  }
  const error = code === 413 || code === 'input_too_large' ? 'too-long' : 'response-error'
  setState({ optimisticTurns: [...otherTurns, { ...turn, running: false, error }] })
}

export async function sendPrompt() {
  const { sendButton, escapeMarkdown, optimistic, send: sendOutcome } = state.switches
  const content = state.editor.getContent()
  recordEvent('sendClicks', { text: content.text })
  if (sendButton === 'ignored' || sendButton === 'disabled') return
  const attachments = state.attachment ? [state.attachment] : []
  state.attachment = undefined
  state.editor.setContent({ text: '' })
  if (sendButton === 'swallowed') return

  const text = escapeMarkdown ? content.text.replaceAll(/[_*]/g, '\\$&') : content.text
  const message = { id: crypto.randomUUID(), text, mention: content.mention }
  const turn = { ...message, running: true, startedAt: Date.now(), cards: [], steers: [] }
  const isSteering = isGenerating()
  const isOptimistic = optimistic && sendOutcome !== 'silent' && !isSteering
  if (sendOutcome === 'silent') state.hiddenTurnIds.add(turn.id)
  if (isOptimistic) {
    showProvisionalUrl(turn)
    setState({ optimisticTurns: [...state.optimisticTurns, turn] })
  }
  const { conversationId, mode } = state
  const body = { ...message, ...getSelection(), conversationId, mode, attachments, segment: bootData.segment }
  const firstEvent = await postPrompt(getSendPath(isSteering), body)
  if (firstEvent.error_code) return handleRejection(turn, content, firstEvent.error_code)
  if (!isOptimistic) showProvisionalUrl(turn)
  await setConversationId(firstEvent.conversation_id)
}

import { answerCard, getVisibleCards } from './approvals.js'
import { mountEditor } from './composer.js'
import { renderChildren } from './dom.js'
import { renderLayout } from './layout.js'
import { closeMenu } from './menus.js'
import {
  bootData,
  setState,
  connectToServer,
  isGenerating,
  isNew,
  recordEvent,
  getVisibleTurns,
  sleep,
  state,
} from './state.js'
import { handleEscapeWhileGenerating } from './stop.js'

const conversationId = bootData.isGuest ? undefined : bootData.conversationId
const mounted = Promise.withResolvers()

function renderPage() {
  if (!state.switches) return
  // Discard optimistic turns that the server has stored.
  const isSaved = ({ id }) =>
    state.conversation?.turns.flatMap((turn) => [turn, ...turn.steers]).some((turn) => turn.id === id)
  state.optimisticTurns = state.optimisticTurns.filter((turn) => state.history !== 'loaded' || !isSaved(turn))
  if (!state.switches.notice) state.isDismissed = false
  renderChildren(document.getElementById('root'), renderLayout())
}

const requestHandlers = {
  signIn: () => void setTimeout(() => location.assign('/auth/callback')),
  draft: () => state.editor?.getContent().text,
  async type({ text, mention }) {
    await mounted.promise
    const { connectors } = state.switches
    state.editor?.setContent({
      text,
      mention: mention === true ? connectors[0] : connectors.find(({ name }) => name === mention),
    })
  },
}

/** On the new page, a card handles Escape as Deny and Enter as Allow once. */
function onKey({ key, target }) {
  const latestTurn = getVisibleTurns().at(-1)
  const card = isNew && latestTurn && getVisibleCards(latestTurn).at(-1)
  if (key === 'Enter' && card && target === document.body) return answerCard(card, 'once')
  if (key !== 'Escape' || closeMenu()) return
  if (state.mentions?.length) setState({ mentions: undefined })
  else if (card) answerCard(card, 'deny')
  else if (isGenerating()) handleEscapeWhileGenerating()
}

/** Makes the requests that the default block list matches. The page works without them. */
async function loadSidebar() {
  const [list] = await Promise.allSettled([
    fetch('/backend-api/conversations?offset=0&limit=28').then((response) => response.json()),
    fetch('/backend-api/gizmos/snorlax/conversations'),
    fetch('/ces/v1/rgstr?k=client', { method: 'POST', body: '{}' }),
  ])
  setState({ sidebar: list.value?.items })
}

async function loadHistory() {
  if (bootData.load === 'throttled') return setState({ history: 'unavailable' })
  if (!conversationId) return setState({ history: 'loaded' })
  const path = `/backend-api/${isNew ? 'conversations' : 'conversation'}/${conversationId}?num_turns=10`
  const response = await fetch(path).catch(() => {})
  if (!response?.ok)
    return setState({ history: bootData.load === 'unavailable-inline' ? bootData.load : 'unavailable' })
  const { segment, work } = await response.json()
  if (segment)
    history.replaceState(
      null,
      '',
      `/g/${segment.replace(/^g-p-[\da-f]{32}$/, '$&-garden')}/c/${conversationId}${location.hash}`,
    )
  if (state.switches.historyWipesInput) state.editor?.setContent({ text: '' })
  setState({ history: 'loaded', mode: work ? 'work' : 'chat' })
}

async function startPage() {
  addEventListener('error', ({ message }) => recordEvent('errors', { message }))
  addEventListener('unhandledrejection', ({ reason }) => recordEvent('errors', { message: String(reason) }))
  addEventListener('keydown', onKey)
  addEventListener('pointerdown', ({ target }) => target.closest('[role=menu]') || closeMenu())
  if (bootData.isGuest) history.replaceState(null, '', '/')
  state.conversationId = conversationId
  await connectToServer(conversationId, renderPage, requestHandlers)
  const { model, effort, mode, mountMs, historyMs } = state.switches
  setState({ model, effort, mode })
  recordEvent('pages', { isAutomated: navigator.webdriver })
  if (bootData.settingsAppId) return
  void loadSidebar()
  const historyPromise = loadHistory()
  // The editor mounts before the history only if `historyMs` is set.
  await Promise.all([sleep(mountMs), historyMs === 0 ? historyPromise : sleep(0)])
  mountEditor()
  mounted.resolve()
}

void startPage()

import { randomUUID } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import { createCards } from './cards.js'
import { validateSwitches } from './switches.js'

export const PROJECT_ID = 'g-p-0123456789abcdef0123456789abcdef'
const MAX_VISIBLE_TURNS = 10

/** `siteState` is the site's internal state; see site.js. */
export function createConversation(siteState, options) {
  const { turns = 1, inProject, work = false, session = randomUUID(), account = siteState.switches.account } = options
  const id = randomUUID()
  const segment = options.segment ?? (inProject ? PROJECT_ID : undefined)
  const overrides = {}
  const getSwitches = () => ({ ...siteState.switches, ...overrides })
  const recordEvent = (list, entry) => siteState.recordEvent(list, { conversationId: id, ...entry })
  const getLatestTurn = () => conversation.turns.at(-1)
  const cards = createCards({ siteState, getSwitches, recordEvent, getLatestTurn, endTurn })

  function addTurn({ id = randomUUID(), text = 'Carry on.', mention, ...rest }) {
    const turn = { id, answerId: randomUUID(), text, mention, steers: [], cards: [], startedAt: Date.now(), ...rest }
    conversation.turns.push(turn)
    return turn
  }

  /** Aborts any running turn. Its pending card remains. */
  function beginTurn(fields = {}) {
    endTurn(getLatestTurn())
    const turn = addTurn({ ...fields, running: new AbortController() })
    void siteState.notifyChange()
    return turn
  }

  function endTurn(turn, result) {
    if (!turn?.running) return
    turn.running.abort()
    Object.assign(turn, { running: undefined, ...result })
    return siteState.notifyChange()
  }

  async function call(tool, args = {}, signal) {
    const entry = recordEvent('calls', { tool, args })
    try {
      return (entry.result = await siteState.connector.call(tool, args, conversation.meta, signal))
    } catch (error) {
      entry.error = error.message
      throw error
    }
  }

  async function runAgent(turn, agent) {
    const { signal } = turn.running
    turn.isScripted = true
    async function callWithPermission(tool, args) {
      if (await siteState.connector.isWriteTool(tool)) await cards.ensurePermission(turn)
      signal.throwIfAborted()
      return call(tool, args, signal)
    }
    try {
      const context = { prompt: turn.text, mention: turn.mention?.name, conversation, call: callWithPermission, signal }
      const answer = await agent(context)
      await sleep(getSwitches().answerMs, undefined, { signal })
      await endTurn(turn, { answer: typeof answer === 'string' ? answer : 'Done.' })
    } catch (error) {
      if (signal.aborted) return
      recordEvent('errors', { message: error.message })
      await endTurn(turn, { error: 'response-error' })
    }
  }

  const conversation = {
    id,
    url: `${siteState.origin}${segment ? `/g/${segment}` : ''}/c/${id}`,
    session,
    meta: { 'openai/session': session },
    account,
    work,
    turns: [],
    get generating() {
      return !!getLatestTurn()?.running && !cards.isBlocking(getLatestTurn())
    },
    call,
    runTurn: (agent = siteState.site.agent) => runAgent(beginTurn({ mention: getSwitches().connectors[0] }), agent),
    startResponse() {
      beginTurn({ mention: getSwitches().connectors[0] })
      return siteState.notifyChange()
    },
    finishResponse: async () => endTurn(getLatestTurn(), { answer: 'Done.' }),
    requestApproval: (card) => cards.requestApproval(getLatestTurn() ?? addTurn({}), card),
    revokeApproval: cards.revokeApproval,
    set(changes) {
      Object.assign(overrides, validateSwitches(changes))
      return siteState.notifyChange()
    },
  }

  const initialTurns = Array.isArray(turns)
    ? turns
    : Array.from({ length: turns }, (_, index) => ({ text: `Request ${index + 1}` }))
  for (const { mention, card, answer = card ? undefined : 'Done.', text } of initialTurns) {
    const turn = addTurn({ text, answer, mention: mention && cards.findConnector(mention) })
    if (card) void cards.requestApproval(turn, card === true ? {} : card)
  }

  /** The conversation as it is sent to pages. */
  const getSnapshot = () => ({
    id,
    segment,
    work,
    generating: conversation.generating,
    skipped: Math.max(0, conversation.turns.length - MAX_VISIBLE_TURNS),
    turns: conversation.turns.slice(-MAX_VISIBLE_TURNS).map((turn) => ({
      ...turn,
      running: !!turn.running,
      cards: turn.cards.filter(({ isLost }) => !isLost),
    })),
  })
  const isBusy = () => conversation.generating && !!getLatestTurn().isScripted

  return {
    conversation,
    segment,
    overrides,
    getSwitches,
    recordEvent,
    getLatestTurn,
    beginTurn,
    endTurn,
    runAgent,
    cards,
    getSnapshot,
    isBusy,
  }
}

import { randomUUID } from 'node:crypto'

/** Tracks the approval cards of one conversation, and the connectors that were allowed. */
export function createCards({ siteState, getSwitches, recordEvent, getLatestTurn, endTurn }) {
  const allowedConnectors = new Set()
  const pendingCards = new Map()

  /** `name` may be `true` for the first connector. */
  function findConnector(name) {
    const { connectors } = getSwitches()
    if (name === true) return connectors[0]
    return connectors.find((connector) => connector.name === name) ?? { name, id: 'asdk_app_unlisted' }
  }

  function requestApproval(turn, { connector = turn.mention?.name ?? true, kind = 'tool', menu } = {}) {
    const { cardStopMs } = getSwitches()
    const card = { id: randomUUID(), connector: findConnector(connector).name, kind, menu }
    card.isEarly = cardStopMs > 0 && !!turn.running
    if (card.isEarly) siteState.scheduleChange(cardStopMs, () => (card.isEarly = false))
    turn.cards.push(card)
    void siteState.notifyChange()
    return new Promise((resolve) => pendingCards.set(card.id, { card, turn, resolve }))
  }

  async function ensurePermission(turn) {
    const { name } = findConnector(turn.mention?.name ?? true)
    if (!turn.running || !getSwitches().approvals || allowedConnectors.has(name) || siteState.alwaysAllowed.has(name))
      return
    if ((await requestApproval(turn)) === 'deny') await endTurn(turn, { answer: 'The tool was not allowed.' })
  }

  function answerCard(cardId, choice) {
    if (!pendingCards.has(cardId)) return
    const { card, turn, resolve } = pendingCards.get(cardId)
    recordEvent('approvals', {
      connector: card.connector,
      choice,
      latest: turn === getLatestTurn(),
      early: card.isEarly,
    })
    if (getSwitches().cardFault === 'stays') return
    pendingCards.delete(cardId)
    turn.cards.splice(turn.cards.indexOf(card), 1)
    if (card.isEarly) void endTurn(turn, { error: 'invalid-body' })
    else if (choice === 'conversation') allowedConnectors.add(card.connector)
    else if (choice === 'always') siteState.alwaysAllowed.add(card.connector)
    resolve(choice)
  }

  return {
    findConnector,
    requestApproval,
    ensurePermission,
    answerCard,
    isBlocking: (turn) => turn.cards.some(({ isEarly }) => !isEarly),
    revokeApproval: () => allowedConnectors.clear(),
    markShown: () => pendingCards.forEach(({ card }) => (card.wasShown = true)),
    dropShownCards: () => pendingCards.forEach(({ card }) => (card.isLost = card.wasShown)),
  }
}

import { WebSocketServer } from 'ws'

/** Opens a WebSocket channel to each page, which pushes state and receives user actions. */
export function connectPages(siteState, server) {
  const sockets = new WebSocketServer({ server, path: '/mock' })
  const pages = new Set()
  const drafts = new Map()
  let lastRequestId = 0

  function getPageState({ conversationId }) {
    const thread = siteState.threads.get(conversationId)
    thread?.cards.markShown()
    const draft = drafts.get(conversationId)
    return { switches: thread?.getSwitches() ?? siteState.switches, conversation: thread?.getSnapshot(), draft }
  }

  function sendRequest(page, type, body) {
    const id = ++lastRequestId
    page.socket.send(JSON.stringify({ id, type, body }))
    return new Promise((resolve) => page.pendingRequests.set(id, resolve))
  }
  const broadcastRequest = (type, getBody) =>
    Promise.all([...pages].map((page) => sendRequest(page, type, getBody(page))))

  const handlers = {
    reply(page, { id, value }) {
      page.pendingRequests.get(id)(value)
      page.pendingRequests.delete(id)
    },
    record: ({ conversationId }, { list, entry }) => siteState.recordEvent(list, { conversationId, ...entry }),
    draft: ({ conversationId }, draft) => drafts.set(conversationId, draft),
    watch(page, { conversationId }) {
      page.conversationId = conversationId
      void sendRequest(page, 'state', getPageState(page))
    },
    set(_page, changes, thread) {
      for (const [name, value] of Object.entries(changes))
        (thread && name in thread.overrides ? thread.overrides : siteState.switches)[name] = value
      void siteState.notifyChange()
    },
    stop(_page, _body, thread) {
      const turn = thread?.getLatestTurn()
      if (turn) siteState.scheduleChange(thread.getSwitches().stopMs, () => thread.endTurn(turn, { answer: '' }))
    },
    answer(_page, { cardId, choice }, thread) {
      thread.cards.answerCard(cardId, choice)
      void siteState.notifyChange()
    },
  }

  sockets.on('connection', (socket) => {
    const page = { socket, pendingRequests: new Map() }
    pages.add(page)
    socket.on('error', () => socket.terminate())
    socket.on('close', () => {
      pages.delete(page)
      page.pendingRequests.forEach((resolve) => resolve())
    })
    socket.on('message', (data) => {
      const { type, body } = JSON.parse(data)
      handlers[type](page, body, siteState.threads.get(page.conversationId))
    })
  })

  return {
    update: () => broadcastRequest('state', getPageState),
    queryPages: async (type, body) => (await broadcastRequest(type, () => body)).filter((value) => value !== undefined),
    close: () => pages.forEach(({ socket }) => socket.terminate()),
  }
}

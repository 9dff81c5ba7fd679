/** The data embedded in the document at load. */
export const bootData = window.boot
export const isNew = bootData.generation === 'new'

/** `switches`, `conversation` and `draft` come from the server; the other fields are local to this page. */
export const state = {
  switches: undefined,
  conversation: undefined,
  draft: undefined,
  optimisticTurns: [],
  hiddenTurnIds: new Set(),
}

const socket = new WebSocket(`ws://${location.host}/mock`)
const persistentFaults = new Set()
let renderPage = () => {}

export function setState(changes) {
  Object.assign(state, changes)
  renderPage()
}
export const setStateAfter = (ms, changes) => setTimeout(setState, ms, changes)
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms))

export const sendToServer = (type, body) => socket.send(JSON.stringify({ type, body }))
export const recordEvent = (list, entry) => sendToServer('record', { list, entry })
export const createClickRecorder = (name) => () => recordEvent('clicks', { name })

/** An 'until-reload' fault persists on the first page that encounters it, and is cleared for later pages. */
export function hasPersistentFault(name) {
  if (state.switches[name] === 'until-reload' && !persistentFaults.has(name)) {
    persistentFaults.add(name)
    sendToServer('set', { [name]: 'ok' })
  }
  return persistentFaults.has(name)
}

/** Resolves when the first state arrives. `requestHandlers` handle the server's other requests. */
export function connectToServer(conversationId, render, requestHandlers) {
  renderPage = render
  return new Promise((resolve) => {
    const onState = (body) => resolve(setState({ conversation: undefined, ...body }))
    socket.onopen = () => sendToServer('watch', { conversationId })
    socket.onmessage = async ({ data }) => {
      const { id, type, body } = JSON.parse(data)
      let value
      try {
        value = await { ...requestHandlers, state: onState }[type](body)
      } finally {
        sendToServer('reply', { id, value })
      }
    }
  })
}

/** Returns the stored turns followed by the optimistic ones. */
export function getVisibleTurns() {
  const savedTurns = state.history === 'loaded' ? (state.conversation?.turns ?? []) : []
  const isSaved = ({ id }) => savedTurns.some((turn) => turn.id === id)
  return [
    ...savedTurns.filter(({ id }) => !state.hiddenTurnIds.has(id)),
    ...state.optimisticTurns.filter((turn) => !isSaved(turn)),
  ]
}

export function isGenerating() {
  const turn = getVisibleTurns().at(-1)
  return !!turn?.running && (state.optimisticTurns.includes(turn) || state.conversation.generating)
}

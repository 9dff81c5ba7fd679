import { EventEmitter, once } from 'node:events'
import { createServer } from 'node:http'
import { createConnector, followPrompt } from './agent.js'
import { createConversation, PROJECT_ID } from './conversation.js'
import { getPageAssets } from './documents.js'
import { connectPages } from './pages.js'
import { routeRequest } from './routes.js'
import { validateSwitches, DEFAULTS } from './switches.js'

const RECORD_LISTS = 'loads pages sendClicks prompts stops approvals calls refreshes clicks requests errors'.split(' ')

/** Serves the mock site without a test runner. See README.md. */
export async function serveMockChatGpt({ mcp, agent = followPrompt, port = 0, ...initialSwitches } = {}) {
  const switches = { ...DEFAULTS, ...validateSwitches(initialSwitches) }
  const assets = await getPageAssets()
  const server = createServer((request, response) =>
    routeRequest(siteState, request, response).catch((error) => {
      if (!request.socket.destroyed) siteState.recordEvent('errors', { message: error.message })
      response.destroy()
    }),
  )
  await once(server.listen(port, '127.0.0.1'), 'listening')
  const origin = `http://127.0.0.1:${server.address().port}`
  const record = Object.fromEntries(RECORD_LISTS.map((list) => [list, []]))
  const timers = new Set()
  let signInMode = switches.signedIn || true

  // Internal state shared by the server's modules. Tests use only `site`.
  const siteState = {
    origin,
    assets,
    switches,
    threads: new Map(),
    alwaysAllowed: new Set(),
    connector: createConnector(mcp),
    events: new EventEmitter().setMaxListeners(0),
    recordEvent(list, fields) {
      const entry = { at: Date.now(), ...fields }
      record[list].push(entry)
      return entry
    },
    notifyChange() {
      siteState.events.emit('change')
      return pages.update()
    },
    async waitUntil(predicate) {
      while (!predicate()) await once(siteState.events, 'change')
    },
    scheduleChange(delayMs, applyChange) {
      function runChange() {
        applyChange()
        return siteState.notifyChange()
      }
      timers.add(setTimeout(runChange, delayMs))
    },
    addThread(options) {
      const thread = createConversation(siteState, options)
      siteState.threads.set(thread.conversation.id, thread)
      site.conversations.push(thread.conversation)
      return thread
    },
  }
  const pages = connectPages(siteState, server)

  const site = {
    origin,
    signInUrl: `${origin}/auth/callback`,
    projectUrl: `${origin}/g/${PROJECT_ID}-garden/project`,
    gptUrl: `${origin}/g/g-a1B2c3D4e-helper`,
    agent,
    record,
    switches,
    conversations: [],
    findConversation: (idOrUrl) => site.conversations.find(({ id }) => idOrUrl.includes(id)),
    addConversation: (options = {}) => siteState.addThread(options).conversation,
    set(changes) {
      Object.assign(switches, validateSwitches(changes))
      signInMode = switches.signedIn || signInMode
      return siteState.notifyChange()
    },
    signInOnOpenPages: () => pages.queryPages('signIn'),
    signOut: () => site.set({ signedIn: false }),
    switchAccount: (account) => site.set({ account, signedIn: signInMode }),
    typeDraft: (text, { mention } = {}) => pages.queryPages('type', { text, mention }),
    getDrafts: () => pages.queryPages('draft'),
    idle: () => siteState.waitUntil(() => ![...siteState.threads.values()].some((thread) => thread.isBusy())),
    async close() {
      pages.close()
      timers.forEach(clearTimeout)
      for (const thread of siteState.threads.values()) void thread.endTurn(thread.getLatestTurn())
      server.close().closeAllConnections()
      await siteState.connector.close()
    },
  }
  siteState.site = site
  return site
}

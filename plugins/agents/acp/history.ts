// Lists an agent's sessions with `session/list`, and reads one from the replay of `session/load`.
import { client, type SessionNotification } from '@agentclientprotocol/sdk'
import type { ProcessOptions, SessionHistory, StoredMessage, StoredSession } from '../../contracts/index.ts'
import { formatSessionTitle } from '../../lib/session-title.ts'
import { asString } from '../../lib/text.ts'
import type { ConfiguredAgent } from './agents.ts'
import { connectToAgent } from './connection.ts'
import { listSessionInfos } from './conversation.ts'
import { throwSessionError } from './failures.ts'

const MAX_RETAINED_MESSAGES = 1000
const MAX_MESSAGE_LENGTH = 100_000

async function listSessions(agent: ConfiguredAgent, options: ProcessOptions): Promise<StoredSession[]> {
  const { connection, initialization } = await connectToAgent(agent, options)
  const { loadSession, sessionCapabilities } = initialization.agentCapabilities ?? {}
  if (!sessionCapabilities?.list || !(loadSession || sessionCapabilities.resume)) return []
  return (await Array.fromAsync(listSessionInfos(connection.agent)))
    .filter((info) => typeof info?.sessionId === 'string' && typeof info.cwd === 'string')
    .map(({ sessionId, cwd, title, updatedAt }) => ({
      sessionId,
      directory: cwd,
      title: formatSessionTitle(asString(title) ?? '') || 'Untitled',
      updatedAt: Date.parse(asString(updatedAt) ?? '') || undefined,
    }))
}

async function readMessages(
  agent: ConfiguredAgent,
  { sessionId, directory }: StoredSession,
  options: ProcessOptions,
): Promise<StoredMessage[]> {
  const messages: StoredMessage[] = []
  let openMessageKey: string | undefined

  function collectUpdate({ update }: SessionNotification): void {
    if (update.sessionUpdate === 'tool_call') openMessageKey = undefined
    if (update.sessionUpdate !== 'user_message_chunk' && update.sessionUpdate !== 'agent_message_chunk') return
    if (update.content.type !== 'text') return
    const role = update.sessionUpdate === 'user_message_chunk' ? 'user' : 'agent'
    const key = `${role} ${update.messageId}`
    if (key !== openMessageKey && messages.push({ role, text: '' }) > MAX_RETAINED_MESSAGES) messages.shift()
    openMessageKey = key
    const message = messages.at(-1)!
    if (message.text.length < MAX_MESSAGE_LENGTH) message.text += update.content.text
  }

  const app = client().onNotification('session/update', ({ params }) => collectUpdate(params))
  const { connection, initialization } = await connectToAgent(agent, options, app)
  if (!initialization.agentCapabilities?.loadSession) return []
  await connection.agent.request('session/load', { sessionId, cwd: directory, mcpServers: [] })
  return messages
}

export const createHistory = (agent: ConfiguredAgent): SessionHistory => ({
  listSessions: ({ withProcess }) => withProcess((options) => listSessions(agent, options).catch(throwSessionError)),
  readMessages: (session, { withProcess }) =>
    withProcess((options) => readMessages(agent, session, options).catch(throwSessionError), session.directory),
})

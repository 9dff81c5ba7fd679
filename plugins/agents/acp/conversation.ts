// Creates or resumes the agent's conversation.
import {
  RequestError,
  type ClientContext,
  type McpServer,
  type NewSessionRequest,
  type SessionInfo,
} from '@agentclientprotocol/sdk'
import type { Kernel } from '../../../kernel/index.ts'
import { MCP_SERVER_NAME, MCP_URL_VARIABLE, type AcpAgent, type SessionOptions } from '../../contracts/index.ts'
import { buildServerEntry } from '../../lib/installation.ts'
import { createSessionError } from '../../lib/session-error.ts'
import type { AgentConnection } from './connection.ts'
import { describeFailure, ERROR_CODES } from './failures.ts'
import type { ReportedSettings } from './settings.ts'

export interface Conversation {
  sessionId: string
  settings: ReportedSettings
  /** The instructions that the next message must carry, because the agent takes no system prompt. */
  pendingInstructions?: string
}

/** The token is sent on stdin, and reaches the stdio relay in its environment. Every agent supports stdio. */
function buildMcpServer(kernel: Kernel, { url, token }: SessionOptions['mcp'], supportsHttp?: boolean): McpServer {
  const name = MCP_SERVER_NAME
  if (supportsHttp) return { type: 'http', name, url, headers: [{ name: 'Authorization', value: `Bearer ${token}` }] }
  const { command, args, env } = buildServerEntry(kernel)
  const variables = Object.entries({ ...env, [MCP_URL_VARIABLE]: `${url}/${token}` })
  return { name, command, args, env: variables.map(([name, value]) => ({ name, value })) }
}

/** Without `cwd`, yields the sessions of every directory. */
export async function* listSessionInfos(peer: ClientContext, cwd?: string): AsyncGenerator<SessionInfo> {
  const seenCursors = new Set<string | null | undefined>()
  let cursor: string | null | undefined
  do {
    seenCursors.add(cursor)
    const page = await peer.request('session/list', { cwd, cursor })
    yield* page.sessions
    cursor = page.nextCursor
  } while (cursor && !seenCursors.has(cursor))
}

async function isSessionListed(peer: ClientContext, sessionId: string, cwd: string): Promise<boolean> {
  for await (const session of listSessionInfos(peer, cwd)) if (session.sessionId === sessionId) return true
  return false
}

export async function openConversation(
  agent: AcpAgent,
  { connection: { agent: peer }, initialization }: AgentConnection,
  { resumeId, directory: cwd, instructions, mcp }: SessionOptions,
  kernel: Kernel,
): Promise<Conversation> {
  const { loadSession, mcpCapabilities, sessionCapabilities } = initialization.agentCapabilities ?? {}
  const { resume, list, systemPrompt } = sessionCapabilities ?? {}
  const content = [{ type: 'text' as const, text: instructions }]
  const params: NewSessionRequest = {
    cwd,
    mcpServers: [buildMcpServer(kernel, mcp, mcpCapabilities?.http)],
    systemPrompt: systemPrompt && instructions ? { mode: 'append', content } : undefined,
  }

  if (!resumeId) {
    const { sessionId, ...settings } = await peer.request('session/new', params)
    if (typeof sessionId !== 'string') throw new Error('The response to session/new has no sessionId.')
    return { sessionId, settings, pendingInstructions: systemPrompt ? undefined : instructions }
  }

  if (!resume && !loadSession)
    throw createSessionError({ cause: 'conversation_missing', message: `${agent.title} cannot resume a conversation.` })
  try {
    const settings = await peer.request(resume ? 'session/resume' : 'session/load', { ...params, sessionId: resumeId })
    return { sessionId: resumeId, settings: settings ?? {} }
  } catch (error) {
    const { cause, message } = describeFailure(error)
    if (!(error instanceof RequestError) || cause !== 'other') throw error
    const isMissing =
      error.code === ERROR_CODES.resourceNotFound ||
      agent.missingSessionPattern?.test(message) ||
      (list && !(await isSessionListed(peer, resumeId, cwd).catch(() => true)))
    throw isMissing ? createSessionError({ cause: 'conversation_missing', message }) : error
  }
}

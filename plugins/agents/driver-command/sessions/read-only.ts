// Implements `ReadOnlySessions`.
import { randomUUID } from 'node:crypto'
import type { AgentSession, ReadOnlyPrompt, ReadOnlySessions } from '../../../contracts/index.ts'
import { createSessionError } from '../../../lib/session-error.ts'
import { formatAnswer, formatError } from '../output.ts'
import { getFailure } from './failures.ts'
import { launchAdapter } from './launch.ts'
import type { Needs } from './state.ts'

const NO_MCP_SERVER = { url: '', token: '', toolNames: [] }

export function createReadOnlySessions({ ctx, catalog, usage }: Needs<'ctx' | 'catalog' | 'usage'>): ReadOnlySessions {
  async function runTurn(session: AgentSession, { agent, chatId, text }: ReadOnlyPrompt): Promise<string> {
    await session.sendPrompt({ id: randomUUID(), text })
    for await (const event of session.events) {
      if (event.type === 'approval')
        session.respond(event.requestId, { decision: 'deny', message: 'This session is read-only.' })
      // `context` describes this session, and not the chat's conversation.
      if (event.type === 'usage') usage?.recordUsage(chatId, agent, { ...event.usage, context: undefined })
      if (event.type === 'limits') usage?.recordLimits(agent, event.limits)
      if (event.type !== 'turn_end') continue
      if (event.status === 'failed') throw createSessionError(event.failure)
      if (event.status === 'completed') return event.reply ?? ''
      break
    }
    throw createSessionError({ cause: 'other', message: 'The session ended before its turn was completed.' })
  }

  return {
    listAgents: () =>
      catalog
        .listAgents()
        .filter(({ adapter }) => adapter.supportsReadOnly)
        .map(({ adapter: { name, title } }) => ({ name, title })),

    async runPrompt(prompt) {
      const { directory, instructions, signal } = prompt
      const agent = catalog.findAgent(prompt.agent)
      if (!agent?.adapter.supportsReadOnly)
        throw createSessionError({
          cause: 'unsupported',
          message: `${prompt.agent} is not installed, or has no read-only session.`,
        })
      const launchOptions = { directory, wakeId: `read-only-${randomUUID()}`, variables: {}, signal }
      const {
        result: session,
        agentProcess,
        secrets,
      } = await launchAdapter(ctx, agent, launchOptions, (options) =>
        agent.adapter.open({ ...options, directory, instructions, isReadOnly: true, mcp: NO_MCP_SERVER }),
      )
      const abortRejection = Promise.withResolvers<never>()
      const handleAbort = (): void => abortRejection.reject(signal.reason)
      try {
        signal.throwIfAborted()
        signal.addEventListener('abort', handleAbort)
        return formatAnswer(await Promise.race([runTurn(session, prompt), abortRejection.promise]), secrets)
      } catch (error) {
        const failure = getFailure(error)
        throw failure ? createSessionError({ ...failure, message: formatError(failure.message, secrets) }) : error
      } finally {
        signal.removeEventListener('abort', handleAbort)
        await agentProcess?.terminate()
      }
    },
  }
}

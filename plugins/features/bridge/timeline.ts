// Records each bridged call as a `tool` item of its chat's timeline.
import { randomUUID } from 'node:crypto'
import { getErrorMessage, isBackchannelError, type PluginContext } from '../../../kernel/index.ts'
import { ChatDetails, ToolExtensions } from '../../contracts/index.ts'
import type { Conversations, Timeline, ToolCall, ToolExtension, ToolResult } from '../../contracts/index.ts'
import { maskSecrets } from '../../lib/secrets.ts'
import type { ServerRegistry } from './registry.ts'

const formatValue = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value, null, 2))

const formatResult = ({ output, data, resources }: ToolResult): string =>
  [output, data, resources].filter(Boolean).map(formatValue).join('\n')

function formatError(error: unknown): string {
  const details = isBackchannelError(error) ? error.details : undefined
  return formatResult({ ...details }) || getErrorMessage(error)
}

export function createCallRecorder(
  ctx: PluginContext,
  servers: Pick<ServerRegistry, 'findServer'>,
  conversations: Pick<Conversations, 'findChatId'>,
  timeline: Timeline,
): ToolExtension {
  /** Omits the arguments that extensions add, since a conversation's handle is a secret. */
  function formatTitle({ tool, args }: ToolCall): string {
    const isAddedArgument = (name: string): boolean =>
      !Object.hasOwn(tool.input, name) && ctx.all(ToolExtensions).some(({ input = {} }) => Object.hasOwn(input, name))
    const entries = Object.entries(args).filter(([name]) => !isAddedArgument(name))
    if (entries.length === 0) return tool.name
    const isSingleString = entries.length === 1 && typeof entries[0]![1] === 'string'
    return `${tool.name} ${isSingleString ? String(entries[0]![1]) : JSON.stringify(Object.fromEntries(entries))}`
  }

  return {
    async around(call, next) {
      const server = servers.findServer(call.tool)
      const chatId = server && conversations.findChatId(call)
      // A live session reports its own tool calls.
      if (!chatId || ctx.find(ChatDetails, 'session')?.of(chatId)) return next()
      const id = randomUUID()
      const secrets = server.listSecrets()
      timeline.saveItem(chatId, { id, kind: 'tool', title: maskSecrets(formatTitle(call), secrets) })
      try {
        const result = await next()
        timeline.saveItem(chatId, { id, status: 'completed', output: maskSecrets(formatResult(result), secrets) })
        return result
      } catch (error) {
        const status = call.signal.aborted ? 'interrupted' : 'failed'
        timeline.saveItem(chatId, { id, status, output: maskSecrets(formatError(error), secrets) })
        throw error
      }
    },
  }
}

import { isBackchannelError, type PluginContext } from '../../../kernel/index.ts'
import {
  AgentInstructions,
  AgentResources,
  AgentTools,
  IsLiveSession,
  McpExtensions,
  ToolExtensions,
} from '../../contracts/index.ts'
import type {
  AgentResource,
  AgentTool,
  McpExtension,
  ToolCall,
  ToolCaller,
  ToolExtension,
  ToolResult,
} from '../../contracts/index.ts'
import { extendInput, type ToolInput } from './input.ts'

export interface ToolOutcome {
  result: ToolResult
  isError: boolean
}

export interface ToolRegistry {
  isLiveSession(boundToken: string | undefined): boolean
  getInstructions(): string
  listTools(caller: ToolCaller): { tool: AgentTool; schema: object; meta: Record<string, unknown> }[]
  listResources(): readonly AgentResource[]
  listProtocolExtensions(): readonly McpExtension[]
  findTool(name: string, caller: ToolCaller): AgentTool | undefined
  /** Never rejects: an error is returned as a result, so that the model can act on it. */
  runTool(call: ToolCall): Promise<ToolOutcome>
}

const isWithheld = (tool: AgentTool, caller: ToolCaller): boolean =>
  !!caller.isLiveSession && tool.liveSession === false

/** Provides the tools of all plugins with every extension applied, independently of the MCP protocol. */
export function createToolRegistry(ctx: PluginContext): ToolRegistry {
  // Each new schema object is compiled again, so a tool's input is cached until the extensions change.
  const inputCache = new WeakMap<AgentTool, { extensions: readonly ToolExtension[]; input: ToolInput }>()

  function getToolInput(tool: AgentTool): ToolInput {
    const extensions = ctx.all(ToolExtensions)
    const cachedInput = inputCache.get(tool)
    if (cachedInput?.extensions === extensions) return cachedInput.input
    const input = extendInput(tool, extensions)
    inputCache.set(tool, { extensions, input })
    return input
  }

  async function runWithExtensions(
    [extension, ...innerExtensions]: readonly ToolExtension[],
    call: ToolCall,
  ): Promise<ToolResult> {
    if (!extension) return call.tool.run(getToolInput(call.tool).getToolArgs(call.args), call)
    const next = (): Promise<ToolResult> => runWithExtensions(innerExtensions, call)
    return extension.around ? extension.around(call, next) : next()
  }

  function toErrorResult(error: unknown, { tool }: ToolCall): ToolResult {
    if (!isBackchannelError(error)) {
      ctx.log.error({ err: error, tool: tool.name }, 'a tool failed')
      const message = `${tool.name} failed inside Backchannel, whose log says why. Try once more, then tell the owner.`
      return { error: { code: 'internal', message } }
    }
    const hint = error.code === 'invalid_input' ? `. Correct this and call ${tool.name} again.` : ''
    return { error: { code: error.code, message: error.message + hint }, ...error.details }
  }

  function collectNotices(call: ToolCall): string {
    const notices = ctx.all(ToolExtensions).map((extension) => {
      try {
        return extension.notice?.(call)
      } catch (err) {
        // The tool has already run, so its result must be returned even without the notice.
        ctx.log.error({ err }, 'a notice failed')
        return undefined
      }
    })
    return notices.filter(Boolean).join(' ')
  }

  return {
    isLiveSession: (token) => !!token && !!ctx.call(IsLiveSession, { token }),
    getInstructions: () => ctx.all(AgentInstructions).join('\n\n'),
    listTools: (caller) =>
      ctx
        .all(AgentTools)
        .filter((tool) => !isWithheld(tool, caller) && (tool.isListed?.(caller) ?? true))
        .map((tool) => ({
          tool: caller.isLiveSession ? { ...tool, ...tool.liveSession } : tool,
          schema: getToolInput(tool)[caller.isLiveSession ? 'liveSessionSchema' : 'listedSchema'],
          meta: Object.assign({}, ...ctx.all(ToolExtensions).map(({ meta }) => meta?.(tool, caller))),
        })),
    listResources: () => ctx.all(AgentResources),
    listProtocolExtensions: () => ctx.all(McpExtensions),
    findTool(name, caller) {
      const tool = ctx.find(AgentTools, name)
      return tool && !isWithheld(tool, caller) ? tool : undefined
    },

    async runTool(call) {
      let outcome: ToolOutcome
      try {
        call.args = getToolInput(call.tool).validateArgs(call.args)
        outcome = { result: await runWithExtensions(ctx.all(ToolExtensions), call), isError: false }
      } catch (error) {
        outcome = { result: toErrorResult(error, call), isError: true }
      }
      const notice = collectNotices(call)
      return notice ? { ...outcome, result: { ...outcome.result, notice } } : outcome
    },
  }
}

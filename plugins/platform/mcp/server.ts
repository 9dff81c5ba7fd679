import { CLIENT_INFO_META_KEY, ProtocolError, ProtocolErrorCode, Server } from '@modelcontextprotocol/server'
import type {
  CallToolRequest,
  CallToolResult,
  ListToolsResult,
  McpRequestContext,
  McpServerFactory,
  ServerCapabilities,
  ServerContext,
} from '@modelcontextprotocol/server'
import type { Logger } from '../../../kernel/index.ts'
import { version } from '../../lib/package.ts'
import { BLOCKS, META, type Clock, type Progress, type ToolCaller } from '../../contracts/index.ts'
import type { CallRegistry } from './call-registry.ts'
import { getClientExtensions } from './client-extensions.ts'
import { addExtensionCapabilities, createExtensionServer, getExtensibleMethod } from './extensions.ts'
import { assertResponseFits } from './limits.ts'
import { startProgressReporter } from './progress.ts'
import type { ToolRegistry } from './tool-registry.ts'

const SERVER_INFO = { name: 'backchannel', title: 'Backchannel', version }

/** Returns a factory of MCP servers for `toolRegistry`. The servers hold no per-client state. */
export function createServerFactory(
  toolRegistry: ToolRegistry,
  calls: CallRegistry,
  clock: Clock,
  log: Logger,
): McpServerFactory {
  const getToolCaller = (context: ServerContext): ToolCaller => ({
    meta: context.mcpReq._meta ?? {},
    boundToken: context.http?.authInfo?.token,
    isLiveSession: toolRegistry.isLiveSession(context.http?.authInfo?.token) || undefined,
    clientExtensions: getClientExtensions(context),
  })

  function createServer({ authInfo }: McpRequestContext, capabilities: ServerCapabilities): Server {
    const instructions = toolRegistry.isLiveSession(authInfo?.token) ? '' : toolRegistry.getInstructions()
    const server = new Server(SERVER_INFO, { capabilities, instructions: instructions || undefined })
    server.setRequestHandler('tools/list', (_request, context) => listTools(getToolCaller(context)))
    server.setRequestHandler('tools/call', callTool)
    server.setRequestHandler('resources/list', () => ({
      resources: toolRegistry
        .listResources()
        .filter(({ listing }) => listing)
        .map(({ uri, listing }) => ({ uri, ...listing! })),
    }))
    server.setRequestHandler('resources/templates/list', () => ({ resourceTemplates: [] }))
    server.setRequestHandler('resources/read', async ({ params: { uri } }, { mcpReq }) => {
      const content = await toolRegistry
        .listResources()
        .find((resource) => uri.startsWith(resource.uri))
        ?.read(uri)
      if (!content) throw new ProtocolError(ProtocolErrorCode.InvalidParams, 'There is no such resource.', { uri })
      assertResponseFits(content, mcpReq._meta)
      return { contents: [{ uri, ...content }] }
    })
    server.setNotificationHandler('notifications/cancelled', ({ params }) => {
      if (params.requestId !== undefined) calls.cancel(params.requestId)
    })
    return server
  }

  function listTools(caller: ToolCaller): ListToolsResult {
    const tools = toolRegistry
      .listTools(caller)
      .map(({ tool: { name, title, description, annotations }, schema, meta }) => ({
        name,
        title,
        description,
        annotations,
        inputSchema: JSON.parse(JSON.stringify(schema)),
        _meta: meta,
      }))
    return { tools }
  }

  async function callTool({ params }: CallToolRequest, context: ServerContext): Promise<CallToolResult> {
    const request = context.mcpReq
    const caller = getToolCaller(context)
    const tool = toolRegistry.findTool(params.name, caller)
    if (!tool) throw new ProtocolError(ProtocolErrorCode.InvalidParams, `There is no tool "${params.name}".`)

    const call = calls.begin(request.id, tool, request.signal)
    const progressToken = request._meta?.progressToken
    const sendProgress = (progress: Progress): void =>
      void request
        .notify({ method: 'notifications/progress', params: { ...progress, progressToken } })
        .catch((err: unknown) => log.debug({ err }, 'progress was not sent'))
    const progress = progressToken === undefined ? undefined : startProgressReporter(clock, tool, sendProgress)

    const outcome = await toolRegistry.runTool({
      tool,
      args: params.arguments ?? {},
      ...caller,
      client: (request.envelope as Record<string, { name?: string }> | undefined)?.[CLIENT_INFO_META_KEY]?.name,
      signal: call.signal,
      reportProgress: progress?.report,
    })
    progress?.stop()
    call.end()
    const { [BLOCKS]: blocks = [], [META]: _meta, ...result } = outcome.result
    // Throws here, since the SDK would end the stream with no response if it could not serialise these.
    JSON.stringify([blocks, _meta])
    const content = [{ type: 'text', text: JSON.stringify(result) }, ...blocks] as CallToolResult['content']
    // Some clients show the model only the text. Others show only the structured content, and would drop an image for
    // it.
    return { content, structuredContent: blocks.length > 0 ? undefined : result, isError: outcome.isError, _meta }
  }

  return (request) => {
    const method = getExtensibleMethod(request)
    const extensions = toolRegistry.listProtocolExtensions()
    const extension = extensions.find(({ namespace }) => method?.startsWith(`${namespace}/`))
    if (extension) return createExtensionServer(SERVER_INFO, extension)
    const capabilities = { tools: {}, resources: {} }
    return createServer(
      request,
      method === 'server/discover' ? addExtensionCapabilities(capabilities, extensions) : capabilities,
    )
  }
}

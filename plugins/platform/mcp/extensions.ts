// Routes requests to the `McpExtensions` of plugins.
import { McpServer, mergeCapabilities } from '@modelcontextprotocol/server'
import type {
  Implementation,
  McpRequestContext,
  ServerCapabilities,
  ServerExtension,
} from '@modelcontextprotocol/server'
import type { McpExtension } from '../../contracts/index.ts'

/** Mandatory from revision 2026-07-28. The SDK rejects a request whose body names another method. */
const METHOD_HEADER = 'mcp-method'

/** Returns the request's method, or `undefined` if extensions are not served to its client. */
export const getExtensibleMethod = ({ era, authInfo, requestInfo }: McpRequestContext): string | undefined =>
  era === 'modern' && !authInfo ? (requestInfo?.headers.get(METHOD_HEADER) ?? undefined) : undefined

export const addExtensionCapabilities = (
  capabilities: ServerCapabilities,
  extensions: readonly McpExtension[],
): ServerCapabilities =>
  extensions.reduce((merged, extension) => mergeCapabilities(merged, extension.capabilities), capabilities)

export async function createExtensionServer(serverInfo: Implementation, extension: McpExtension): Promise<McpServer> {
  return new McpServer(serverInfo, { extensions: [(await extension.load()) as ServerExtension] })
}

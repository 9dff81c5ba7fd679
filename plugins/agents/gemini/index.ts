import { defineAgentPlugin, MCP_SERVER_NAME, type AcpAgent } from '../../contracts/index.ts'

/** The title of an MCP tool call names the server only if the call has no arguments. */
const TOOL_TITLE_PATTERN = new RegExp(String.raw`^(\w+)(?:\(| \(${MCP_SERVER_NAME} MCP Server\)$)`)

interface GeminiMeta {
  mcp?: { server_name?: string; tool_name?: string }
}

const getBackchannelToolName: AcpAgent['getBackchannelToolName'] = (
  { title, kind, _meta },
  { isPermissionRequest },
) => {
  // Only a permission request names the server in `_meta`.
  if (!isPermissionRequest) return kind === 'other' ? TOOL_TITLE_PATTERN.exec(title ?? '')?.[1] : undefined
  const mcp = (_meta?.['gemini-cli'] as GeminiMeta | undefined)?.mcp
  return mcp?.server_name === MCP_SERVER_NAME ? mcp.tool_name : undefined
}

export default defineAgentPlugin({
  name: 'gemini',
  acpAgent: {
    name: 'gemini',
    title: 'Gemini CLI',
    program: 'gemini',
    args: ['--acp'],
    signInHint: 'Run `gemini` in a terminal, and choose a sign-in method.',
    missingToolsHint:
      "It loads MCP servers only in a directory that it trusts. Run `gemini` in this chat's working directory, and trust the directory.",
    credentialVariables: ['GEMINI_API_KEY', 'GOOGLE_API_KEY'],
    modes: [
      { id: 'default', title: 'Ask', description: 'Asks before it edits a file or runs a command.' },
      { id: 'autoEdit', title: 'Edit files', description: 'Edits files without asking, and asks before a command.' },
      { id: 'plan', title: 'Plan', description: 'Reads files and proposes a plan.' },
      { id: 'yolo', title: 'Full access', description: 'Edits files and runs commands without asking.' },
    ],
    sessionScopedOptions: {
      proceed_always: {
        execute: 'commands that start with the same program',
        edit: 'all edits',
        default: 'every call of this tool',
      },
      proceed_always_tool: { default: 'every call of this tool' },
    },
    modeChangePattern: /^\[MODE_UPDATE\] (\w+)$/,
    retryMetaKey: 'reset',
    missingSessionPattern: /Invalid session identifier|No previous sessions found/,
    getBackchannelToolName,
  },
})

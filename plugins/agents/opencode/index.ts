import { defineAgentPlugin, MCP_SERVER_NAME, type AcpToolCall, type AcpToolCallDetails } from '../../contracts/index.ts'

const TOOL_PREFIX = `${MCP_SERVER_NAME}_`

const getBackchannelToolName = ({ title, kind }: AcpToolCall): string | undefined =>
  kind === 'other' && title?.startsWith(TOOL_PREFIX) ? title.slice(TOOL_PREFIX.length) : undefined

function parseToolCall({ kind, rawInput, rawOutput }: AcpToolCall): AcpToolCallDetails {
  const { filePath, content } = Object(rawInput)
  const { exit, exists } = Object(Object(rawOutput).metadata)
  const isNewFile = kind === 'edit' && exists === false && typeof filePath === 'string' && typeof content === 'string'
  return {
    exitCode: exit,
    createdFile: isNewFile ? { path: filePath, text: content } : undefined,
  }
}

export default defineAgentPlugin({
  name: 'opencode',
  acpAgent: {
    name: 'opencode',
    title: 'OpenCode',
    program: 'opencode',
    args: ['acp'],
    buildResumeArgs: (sessionId) => ['--session', sessionId],
    signInHint: 'Run `opencode auth login` in a terminal.',
    // OpenCode sends no `session/request_permission` for a subagent, which would wait for a decision indefinitely.
    defaultVariables: { OPENCODE_PERMISSION: JSON.stringify({ task: 'deny' }) },
    // Each process migrates the shared database without a lock, and exits if another one has just done so.
    startsSerially: true,
    skipsProbe: true,
    modes: [
      {
        id: 'build',
        title: 'Build',
        description: 'Edits and runs commands, and asks only where opencode.json says so.',
      },
      { id: 'plan', title: 'Plan', description: 'Proposes a plan, with its edit tools disabled.' },
    ],
    readsModePerTurn: true,
    commands: [{ name: 'compact', description: 'Summarize the conversation to free context' }],
    sessionScopedOptions: {
      always: {
        execute: 'commands with the same prefix',
        edit: 'all edits',
        default: 'every call of this tool, or access to the directory that it names',
      },
    },
    getBackchannelToolName,
    parseToolCall,
  },
})

// Claude Code's command line.
import { readFile } from 'node:fs/promises'
import { resolve } from 'node:path'
import { parseArgs } from 'node:util'
import { MCP_SERVER_NAME, MCP_URL_VARIABLE, type SessionOptions } from '../../../contracts/index.ts'
import { buildOptionArgs } from '../../../lib/command-options.ts'
import { createSessionError } from '../../../lib/session-error.ts'
import { TOOL_NAME_PREFIX } from '../settings.ts'

// Ends with a flag, so that no option of ours takes the first of `extraArgs` as its value.
const PROTOCOL_ARGS = [
  ...buildOptionArgs('--input-format', 'stream-json'),
  ...buildOptionArgs('--output-format', 'stream-json'),
  ...buildOptionArgs('--permission-prompt-tool', 'stdio'),
  '--include-partial-messages',
  '--replay-user-messages',
  '--verbose',
  '-p',
]

// Claude Code expands the variable, which keeps the token out of the process arguments.
const MCP_CONFIG = JSON.stringify({
  mcpServers: { [MCP_SERVER_NAME]: { type: 'http', url: `\${${MCP_URL_VARIABLE}}` } },
})

const READ_ONLY_TOOLS = 'Read,Grep,Glob'

/** The options that a live session cannot apply, by reason. */
const CONFLICTING_OPTIONS = {
  'Backchannel sets the protocol': ['--input-format', '--output-format', '--permission-prompt-tool', '--'],
  'Backchannel selects and resumes the conversation': [
    '--session-id',
    '--resume',
    '-r',
    '--continue',
    '-c',
    '--fork-session',
    '--from-pr',
    '--teleport',
    '--no-session-persistence',
  ],
  'Claude Code would not run as a child process': [
    '--bg',
    '--background',
    '--cloud',
    '--environment',
    '--desktop',
    '--tmux',
    '--help',
    '-h',
    '--version',
    '-v',
  ],
}

function validateExtraArgs(extraArgs: string[]): void {
  const names = extraArgs.map((argument) => argument.split('=')[0])
  for (const [reason, options] of Object.entries(CONFLICTING_OPTIONS)) {
    const option = options.find((name) => names.includes(name))
    if (!option) continue
    const message = `Remove "${option}" from commandAgents.claude.extraArgs: ${reason}.`
    throw createSessionError({ cause: 'unsupported', message, isPromptUnread: true })
  }
}

/** Each of `options.grants` is an argument from `buildGrantArgs`. */
export function buildSessionArgs(sessionId: string, options: SessionOptions): string[] {
  const { resumeId, model, effort, mcp, extraArgs, grants = [] } = options
  validateExtraArgs(extraArgs)
  if (options.isReadOnly)
    return [
      ...buildOptionArgs('--tools', READ_ONLY_TOOLS),
      ...buildOptionArgs('--session-id', sessionId),
      ...buildProbeArgs([]),
    ]
  return [
    ...buildOptionArgs('--mcp-config', MCP_CONFIG),
    ...buildOptionArgs('--allowedTools', mcp.toolNames.map((name) => TOOL_NAME_PREFIX + name).join(',')),
    ...grants,
    ...buildOptionArgs(resumeId ? '--resume' : '--session-id', sessionId),
    ...buildOptionArgs('--model', model),
    ...buildOptionArgs('--effort', effort),
    ...PROTOCOL_ARGS,
    ...extraArgs,
  ]
}

/** The text for `initialize` to append to the system prompt. It replaces that of the options in `extraArgs`. */
export async function buildAppendedPrompt({ instructions, extraArgs, directory }: SessionOptions): Promise<string> {
  const options = {
    'append-system-prompt': { type: 'string' },
    'append-system-prompt-file': { type: 'string' },
  } as const
  const { values } = parseArgs({ args: extraArgs, options, strict: false })
  const path = values['append-system-prompt-file']
  const fileText = typeof path === 'string' ? await readFile(resolve(directory, path), 'utf8') : undefined
  return [instructions, values['append-system-prompt'], fileText].filter(Boolean).join('\n\n')
}

/** Omits `extraArgs`, which may name MCP servers, plugins or a worktree. `--safe-mode` disables the owner's hooks. */
export function buildProbeArgs(extraArgs: string[]): string[] {
  validateExtraArgs(extraArgs)
  return ['--safe-mode', '--strict-mcp-config', '--no-session-persistence', ...PROTOCOL_ARGS]
}

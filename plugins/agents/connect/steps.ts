// The setup instructions for each client, which `connect` prints and Settings shows.
import type { Kernel } from '../../../kernel/index.ts'
import type { McpAddress, SetupStep } from '../../contracts/index.ts'
import { formatCliCommand } from '../../lib/installation.ts'
import type { LocalClient } from './clients.ts'

export const FIRST_PROMPT_STEP: SetupStep = {
  text: 'Start a new conversation with it and say:',
  paste: 'Open Backchannel with chat_open and take your instructions from there.',
}

export function buildLocalSteps(kernel: Kernel, { name, client }: LocalClient): SetupStep[] {
  return [
    { text: 'Run this on the computer that runs Backchannel:', paste: formatCliCommand(kernel, 'connect', name) },
    ...(client.extraSteps ?? []),
  ]
}

export const buildGenericSteps = (kernel: Kernel, { url, token }: McpAddress): SetupStep[] => [
  { text: 'Add an MCP server of type Streamable HTTP at:', paste: url },
  {
    text: 'Give it this header or, if it takes none, add a slash and the token to the address:',
    paste: `Authorization: Bearer ${token}`,
  },
  { text: 'Or, instead of both, add a stdio server with this command:', paste: formatCliCommand(kernel, 'mcp') },
]

// Reads the state of an ACP tool call.
import type { ToolCallUpdate } from '@agentclientprotocol/sdk'
import type { AcpToolCallDetails, TimelineItem } from '../../contracts/index.ts'
import { createUnifiedDiff } from '../../lib/unified-diff.ts'
import { formatPath } from '../../lib/paths.ts'
import { quoteForPosix } from '../../lib/shell-quoting.ts'

/** An update holds only the changed fields, and `null` means unchanged. */
export const mergeToolCall = (previous: ToolCallUpdate | undefined, update: ToolCallUpdate): ToolCallUpdate => ({
  ...previous,
  ...Object.fromEntries(Object.entries(update).filter(([, value]) => value !== null && value !== undefined)),
  toolCallId: update.toolCallId,
})

export function getItemKind({ kind, content }: ToolCallUpdate): TimelineItem['kind'] {
  if (kind === 'execute') return 'command'
  const changesFiles = kind === 'edit' || kind === 'delete' || kind === 'move'
  return changesFiles || content?.some(({ type }) => type === 'diff') ? 'file_change' : 'tool'
}

/** ACP has no field for the command line. Agents put it in `rawInput.command`, or else use it as the title. */
export function getCommand({ rawInput, title }: ToolCallUpdate): string {
  const { command } = Object(rawInput)
  if (Array.isArray(command)) return quoteForPosix(command.map(String))
  return typeof command === 'string' ? command : (title ?? '')
}

export function getTitle(call: ToolCallUpdate, directory: string): string {
  const kind = getItemKind(call)
  if (kind === 'command') return getCommand(call)
  const diffs = call.content?.filter((entry) => entry.type === 'diff') ?? []
  const paths = new Set([...diffs, ...(call.locations ?? [])].map(({ path }) => formatPath(path, directory)))
  return kind === 'file_change' && paths.size > 0 ? [...paths].join(', ') : (call.title ?? call.name ?? 'Tool call')
}

export function getText({ content }: ToolCallUpdate): string {
  const blocks = content?.filter((entry) => entry.type === 'content').map((entry) => entry.content) ?? []
  return blocks
    .filter((block) => block.type === 'text')
    .map(({ text }) => text)
    .join('\n')
}

export function buildDiff(
  { content }: ToolCallUpdate,
  directory: string,
  createdFile?: AcpToolCallDetails['createdFile'],
): string {
  const changes = content?.filter((entry) => entry.type === 'diff') ?? []
  if (changes.length === 0 && createdFile)
    changes.push({ type: 'diff', path: createdFile.path, newText: createdFile.text })
  return changes
    .map(({ path, oldText, newText }) => createUnifiedDiff(formatPath(path, directory), oldText ?? undefined, newText))
    .join('')
}

export function getExitCode({ rawOutput }: ToolCallUpdate, details: AcpToolCallDetails): number | undefined {
  const output = Object(rawOutput)
  return [details.exitCode, output.exitCode, output.exit_code].find(Number.isInteger)
}

// Converts Codex's thread items to timeline items.
import { MCP_SERVER_NAME, type TimelineItem, type TimelineStatus } from '../../../contracts/index.ts'
import { formatPath } from '../../../lib/paths.ts'
import type { FileChange, PlanStep, ThreadItem } from './protocol.ts'

export type ItemFields = Pick<TimelineItem, 'kind' | 'title'> & Partial<TimelineItem>

const STATUSES: Record<string, TimelineStatus> = { failed: 'failed', declined: 'denied', interrupted: 'interrupted' }
/** The output that Codex substitutes when its sandbox blocks a command. */
const SANDBOX_DENIAL = 'Command denied by sandbox'
const SYSTEM_SHELL_PATTERN = /^(?:\/usr)?\/bin\/(?:ba|z)?sh -l?c (.+)$/s
const QUOTED_SEGMENT_PATTERN = /'([^']*)'|"((?:[^"\\]|\\.)*)"|([^\s'"\\]+)/gs

/** Returns the script of a system shell's `-c`, and any other command line unchanged. */
export function unwrapShellCommand(commandLine: string): string {
  const word = SYSTEM_SHELL_PATTERN.exec(commandLine)?.[1] ?? ''
  const segments = [...word.matchAll(QUOTED_SEGMENT_PATTERN)]
  if (!word || segments.map(([text]) => text).join('') !== word) return commandLine
  return segments
    .map(
      ([, singleQuoted, doubleQuoted, bare]) => singleQuoted ?? bare ?? doubleQuoted!.replaceAll(/\\([$`"\\])/g, '$1'),
    )
    .join('')
}

function formatWholeFileHunk(content: string, sign: '+' | '-'): string {
  if (!content) return ''
  const lines = content.replace(/\n$/, '').split('\n')
  const ranges = sign === '+' ? `-0,0 +1,${lines.length}` : `-1,${lines.length} +0,0`
  const noNewlineNote = content.endsWith('\n') ? '' : '\\ No newline at end of file\n'
  return `@@ ${ranges} @@\n${lines.map((line) => `${sign}${line}\n`).join('')}${noNewlineNote}`
}

function formatFileDiff({ path, kind, diff }: FileChange, directory: string): string {
  const oldPath = formatPath(path, directory)
  if (kind.type === 'add') return `--- /dev/null\n+++ ${oldPath}\n${formatWholeFileHunk(diff, '+')}`
  if (kind.type === 'delete') return `--- ${oldPath}\n+++ /dev/null\n${formatWholeFileHunk(diff, '-')}`
  // Codex appends the destination of a move to the hunks.
  const hunks = kind.move_path ? diff.replace(`\n\nMoved to: ${kind.move_path}`, '') : diff
  return `--- ${oldPath}\n+++ ${formatPath(kind.move_path ?? path, directory)}\n${hunks}`
}

export const formatPlan = (steps: PlanStep[]): string =>
  steps.map(({ step, status }) => `- [${status === 'completed' ? 'x' : ' '}] ${step}`).join('\n')

function convertToolCall(item: ThreadItem & { type: 'mcpToolCall' }): ItemFields {
  const mainArgument = Object.values(item.arguments ?? {}).find((value) => typeof value === 'string')
  const output = item.error?.message ?? item.result?.content.map(({ type, text }) => text ?? `[${type}]`).join('\n')
  const name = `${item.server}.${item.tool}`
  return { kind: 'tool', title: mainArgument ? `${name} ${mainArgument}` : name, ...(output && { output }) }
}

function convertContent(item: ThreadItem, directory: string): ItemFields | undefined {
  switch (item.type) {
    case 'agentMessage':
      return { kind: 'text', title: '', output: item.text }
    case 'plan':
      return { kind: 'plan', title: 'Plan', output: item.text }
    case 'commandExecution':
      return {
        kind: 'command',
        title: unwrapShellCommand(item.command),
        ...(item.aggregatedOutput && { output: item.aggregatedOutput }),
        ...(typeof item.exitCode === 'number' && { exitCode: item.exitCode }),
        ...(item.status === 'failed' && item.aggregatedOutput === SANDBOX_DENIAL && { status: 'denied' }),
      }
    case 'fileChange':
      return {
        kind: 'file_change',
        title: item.changes.map(({ path }) => formatPath(path, directory)).join(', '),
        diff: item.changes.map((change) => formatFileDiff(change, directory)).join(''),
      }
    case 'mcpToolCall':
      return item.server === MCP_SERVER_NAME ? undefined : convertToolCall(item)
    case 'webSearch':
      return { kind: 'tool', title: `Web search ${item.query}`.trim() }
    case 'imageView':
      return { kind: 'tool', title: `View image ${formatPath(item.path, directory)}` }
    case 'imageGeneration':
      return { kind: 'tool', title: 'Generate image' }
    case 'contextCompaction':
      return { kind: 'tool', title: 'Compact the conversation' }
    case 'sleep':
      return { kind: 'tool', title: 'Sleep' }
    default:
      return undefined
  }
}

/** Returns `undefined` for an item that the timeline omits. */
export function convertItem(item: ThreadItem, isCompleted: boolean, directory: string): ItemFields | undefined {
  const content = convertContent(item, directory)
  return content && { status: isCompleted ? (STATUSES[item.status ?? ''] ?? 'completed') : 'running', ...content }
}

/** The subagent that `item` starts, in either version of Codex's subagent tools. */
export function findStartedSubagent(item: ThreadItem): { threadId: string; task: string } | undefined {
  if (item.type === 'subAgentActivity' && item.kind === 'started') {
    return { threadId: item.agentThreadId, task: item.agentPath.replace(/^\/root\//, '') }
  }
  if (item.type === 'collabAgentToolCall' && item.tool === 'spawnAgent' && item.receiverThreadIds[0]) {
    return { threadId: item.receiverThreadIds[0], task: item.prompt?.split('\n')[0] ?? '' }
  }
  return undefined
}

// Converts tool calls and their results to timeline items.
import { closeSync, fstatSync, openSync, readSync } from 'node:fs'
import type { TimelineItem } from '../../../contracts/index.ts'
import { formatPath } from '../../../lib/paths.ts'
import { buildInputDiff, buildResultDiff, isFileTool } from './diffs.ts'
import type { TaskNotification, ToolOutput, ToolResult, ToolUse } from './protocol.ts'

type ItemFields = Partial<TimelineItem>

const MAX_BACKGROUND_OUTPUT_BYTES = 16_000
/** In order of preference. */
const MAIN_PARAMETERS = ['pattern', 'url', 'query', 'skill', 'description', 'command', 'notebook_path', 'path']
const TASK_STATUSES = { completed: 'completed', failed: 'failed', stopped: 'interrupted' } as const

export const isShellTool = (toolName: string): boolean => toolName === 'Bash' || toolName === 'PowerShell'

/** `mcp__github__get_issue` becomes `github: get_issue`. */
export const formatToolName = (toolName: string): string => toolName.replace(/^mcp__(.+?)__/, '$1: ')

export function describeToolUse({ name, input }: ToolUse, directory: string): ItemFields {
  if (isShellTool(name)) return { kind: 'command', title: input.command ?? name }
  const path = typeof input.file_path === 'string' ? formatPath(input.file_path, directory) : undefined
  if (isFileTool(name) && path) return { kind: 'file_change', title: path, diff: buildInputDiff(input, directory) }
  if (name === 'ExitPlanMode') return { kind: 'tool', title: 'Propose a plan' }
  if (name === 'AskUserQuestion') return { kind: 'tool', title: 'Ask a question' }
  const argument = path ?? MAIN_PARAMETERS.map((key) => input[key]).find((value) => typeof value === 'string')
  return { kind: 'tool', title: argument ? `${formatToolName(name)} ${argument}` : formatToolName(name) }
}

function getResultText({ content = '' }: ToolResult): string {
  if (typeof content === 'string') return content.replace(/^<tool_use_error>(.*)<\/tool_use_error>$/s, '$1')
  return content.map((block) => (block.type === 'text' ? block.text : `[${block.type}]`)).join('\n')
}

export function describeToolResult(call: ItemFields, result: ToolResult, toolOutput?: ToolOutput): ItemFields {
  const output = getResultText(result)
  if (result.is_error) {
    const match = call.kind === 'command' ? /^Exit code (\d+)\n?/.exec(output) : null
    if (!match) return { status: 'failed', output }
    return { status: 'failed', exitCode: Number(match[1]), output: output.slice(match[0].length) }
  }
  if (call.kind === 'file_change') {
    const diff = buildResultDiff(call.title ?? '', toolOutput)
    return { status: 'completed', ...(diff && { diff }) }
  }
  const hasExitedWithZero = call.kind === 'command' && !toolOutput?.returnCodeInterpretation
  return { status: 'completed', output, ...(hasExitedWithZero && { exitCode: 0 }) }
}

function readFileTail(path: string): string | undefined {
  try {
    using stack = new DisposableStack()
    const descriptor = stack.adopt(openSync(path, 'r'), closeSync)
    const buffer = Buffer.alloc(MAX_BACKGROUND_OUTPUT_BYTES)
    const position = Math.max(0, fstatSync(descriptor).size - buffer.length)
    const text = buffer.toString('utf8', 0, readSync(descriptor, buffer, { position }))
    return position > 0 ? `…${text}` : text
  } catch {
    return undefined
  }
}

/** The end of a command or subagent that ran in the background. */
export function describeTaskResult(call: ItemFields, notification: TaskNotification): ItemFields {
  const { summary = '', output_file: outputPath } = notification
  const status = TASK_STATUSES[notification.status] ?? 'completed'
  if (call.kind !== 'command') return { status, output: summary }
  const exitCode = /exit code (\d+)\)?$/.exec(summary)?.[1]
  const output = (outputPath && readFileTail(outputPath)) || summary
  return { status, output, ...(exitCode && { exitCode: Number(exitCode) }) }
}

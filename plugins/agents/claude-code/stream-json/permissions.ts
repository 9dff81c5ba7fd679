// Converts between `can_use_tool` and approvals.
import { existsSync } from 'node:fs'
import { resolve } from 'node:path'
import type { ApprovalRequest, ApprovalResponse } from '../../../contracts/index.ts'
import { formatPath } from '../../../lib/paths.ts'
import { buildInputDiff, buildPreviewDiff, isFileTool } from './diffs.ts'
import { describeGrants, listGrants } from './grants.ts'
import type { PermissionRequest, ToolInput } from './protocol.ts'
import { formatToolName, isShellTool } from './tool-items.ts'

type Subject = Omit<ApprovalRequest, 'decisions'>

const joinLines = (...lines: unknown[]): string | undefined =>
  lines.filter((line) => line && typeof line === 'string').join('\n') || undefined

function describeFileChange(input: ToolInput, directory: string): Subject {
  const path = resolve(directory, input.file_path ?? '')
  const title = `Edit ${formatPath(path, directory)}`
  const diff = buildPreviewDiff(input, directory)
  if (diff) return { title, diff }
  const details = joinLines(
    input.replace_all && 'The edit applies to every occurrence in the file.',
    input.content !== undefined && existsSync(path) && 'It replaces the whole file, whose current text is not shown.',
  )
  return { title, diff: buildInputDiff(input, directory), details }
}

function describeSubject({ tool_name: toolName, input }: PermissionRequest, directory: string): Subject {
  if (isShellTool(toolName)) {
    const details = joinLines(
      input.description,
      input.run_in_background && 'It runs in the background.',
      input.dangerouslyDisableSandbox && 'It runs outside the sandbox.',
    )
    // No `directory`: the shell keeps the effect of an earlier `cd`, which the protocol does not report.
    return { title: 'Run a command', command: input.command, details }
  }
  if (isFileTool(toolName)) return describeFileChange(input, directory)
  if (toolName === 'ExitPlanMode') return { title: 'Approve the plan', plan: input.plan }
  if (toolName === 'AskUserQuestion') {
    const questions = input.questions?.map(({ question, options, multiSelect }, index) => ({
      id: `${index}`,
      text: question,
      options: options.map(({ label, description }) => ({ label, ...(description && { description }) })),
      allowsMultiple: multiSelect,
    }))
    return { title: 'Answer a question', questions }
  }
  return { title: `Use ${formatToolName(toolName)}`, details: JSON.stringify(input, undefined, 2) }
}

export function buildApprovalRequest(request: PermissionRequest, directory: string): ApprovalRequest {
  const subject = describeSubject(request, directory)
  const details = joinLines(subject.details, request.decision_reason)
  const chatScope = describeGrants(listGrants(request))
  if (!chatScope) return { ...subject, details, decisions: ['allow', 'deny'] }
  return { ...subject, details, chatScope, decisions: ['allow', 'allow_for_chat', 'deny'] }
}

/** Claude Code expects each answer as one string, keyed by the question's text. */
function addAnswers(input: ToolInput, answers: Record<string, string[]>): ToolInput {
  const entries = input.questions?.map(({ question }, index) => [question, answers[index]?.join(', ')])
  return { ...input, answers: Object.fromEntries(entries?.filter(([, answer]) => answer) ?? []) }
}

export function buildPermissionResult(request: PermissionRequest, response: ApprovalResponse): object {
  const { decision, message, answers = {} } = response
  if (decision === 'deny') {
    return {
      behavior: 'deny',
      message: joinLines('The user denied this request.', message && `Their note: ${message}`),
    }
  }
  return {
    behavior: 'allow',
    updatedInput: request.tool_name === 'AskUserQuestion' ? addAnswers(request.input, answers) : request.input,
    ...(decision === 'allow_for_chat' && { updatedPermissions: listGrants(request) }),
  }
}

// Converts Codex's requests to approvals, and the owner's responses to their results.
import type { ApprovalDecision, ApprovalRequest, ApprovalResponse } from '../../../contracts/index.ts'
import { buildFormContent, buildFormQuestions, type FormFields } from './elicitations.ts'
import { unwrapShellCommand } from './items.ts'

export interface Approval {
  request: ApprovalRequest
  /** What `allow_for_chat` permits. A later request needs no decision if the chat has all of its keys. */
  grantKeys?: unknown[]
  buildResult(response: ApprovalResponse): object
}

interface CommandParams {
  kind?: string
  command?: string | null
  cwd?: string | null
  reason?: string | null
  networkApprovalContext?: { host: string; protocol: string } | null
  additionalPermissions?: object | null
  availableDecisions?: (string | object)[] | null
}

interface FileChangeParams {
  reason?: string | null
  grantRoot?: string | null
}

interface PermissionsParams {
  cwd: string
  reason: string | null
  permissions: object
}

interface UserInputParams {
  questions: { id: string; question: string; options: { label: string; description: string }[] | null }[]
}

interface ElicitationParams {
  serverName: string
  mode: string
  message: string
  url?: string
  requestedSchema?: { properties?: FormFields }
  _meta: { codex_approval_kind?: string; persist?: string | string[]; tool_params?: unknown } | null
}

/** `decline` lets the turn continue, unlike `cancel`. Codex accepts it even if `availableDecisions` has only the latter. */
const CODEX_DECISIONS = { allow: 'accept', allow_for_chat: 'acceptForSession', deny: 'decline' }

const buildDecisionResult = ({ decision }: ApprovalResponse): object => ({ decision: CODEX_DECISIONS[decision] })
const formatJson = (value: unknown): string => JSON.stringify(value, (_, member) => member ?? undefined, 2)
const joinParagraphs = (...texts: unknown[]): string | undefined => texts.filter(Boolean).join('\n\n') || undefined

const buildDecisions = (chatScope?: string): Pick<ApprovalRequest, 'decisions' | 'chatScope'> =>
  chatScope ? { decisions: ['allow', 'allow_for_chat', 'deny'], chatScope } : { decisions: ['allow', 'deny'] }

/** An amendment would be written to the owner's rules, so `acceptForSession`, which permits less, replaces it. */
function listCommandDecisions({ availableDecisions }: CommandParams): ApprovalDecision[] {
  const names = availableDecisions?.map((decision) =>
    typeof decision === 'string' ? decision : Object.keys(decision)[0],
  )
  const isAvailable = (name: string): boolean => names?.includes(name) ?? true
  const decisions: ApprovalDecision[] = []
  if (isAvailable('accept')) decisions.push('allow')
  if (isAvailable('acceptForSession') || isAvailable('acceptWithExecpolicyAmendment')) decisions.push('allow_for_chat')
  return [...decisions, 'deny']
}

function convertCommandRequest(params: CommandParams): Approval {
  const { kind, command, cwd, reason, networkApprovalContext: network, additionalPermissions } = params
  const commandTitle = kind === 'writeStdin' ? 'Send input to a running command' : 'Run a command'
  const decisions = listCommandDecisions(params)
  const request: ApprovalRequest = {
    title: network ? `Connect to ${network.host} (${network.protocol})` : commandTitle,
    command: command ? unwrapShellCommand(command) : undefined,
    directory: cwd ?? undefined,
    details: joinParagraphs(reason, additionalPermissions && `Added permissions: ${formatJson(additionalPermissions)}`),
    decisions,
    ...(decisions.includes('allow_for_chat') && { chatScope: network?.host ?? 'this exact command' }),
  }
  const grantKey = network ? ['network', network] : ['command', command, cwd, additionalPermissions]
  // The receiver of `writeStdin` does not outlast the process.
  const hasGrantKey = network || (command && kind !== 'writeStdin')
  return { request, grantKeys: hasGrantKey ? [grantKey] : [], buildResult: buildDecisionResult }
}

function convertFileChangeRequest(
  { reason, grantRoot }: FileChangeParams,
  diff: string | undefined,
  paths: string[],
): Approval {
  if (diff === undefined) throw new Error('its itemId names no file change')
  const details = joinParagraphs(reason, grantRoot && `It also requests write access to ${grantRoot}.`)
  const decisions = buildDecisions(grantRoot ? `edits in ${grantRoot}` : 'edits to these files')
  return {
    request: { title: 'Edit files', diff, details, ...decisions },
    grantKeys: paths.map((path) => ['file', path, grantRoot]),
    buildResult: buildDecisionResult,
  }
}

const convertPermissionsRequest = ({ cwd, reason, permissions }: PermissionsParams): Approval => ({
  request: {
    title: 'Grant permissions for this turn',
    directory: cwd,
    details: joinParagraphs(reason, formatJson(permissions)),
    ...buildDecisions('these permissions in later turns'),
  },
  grantKeys: [['permissions', cwd, permissions]],
  buildResult: ({ decision }) => ({
    permissions: decision === 'deny' ? {} : permissions,
    scope: decision === 'allow_for_chat' ? 'session' : 'turn',
  }),
})

const convertUserInputRequest = ({ questions }: UserInputParams): Approval => ({
  request: {
    title: 'Answer a question',
    questions: questions.map(({ id, question, options }) => ({ id, text: question, options: options ?? [] })),
    ...buildDecisions(),
  },
  buildResult({ decision, answers = {} }) {
    const entries = decision === 'deny' ? [] : Object.entries(answers)
    return { answers: Object.fromEntries(entries.map(([id, texts]) => [id, { answers: texts }])) }
  },
})

/** Codex also requests the approval of an MCP tool call in this form. */
function convertElicitation(params: ElicitationParams): Approval | undefined {
  const { serverName, mode, message, url, requestedSchema, _meta: meta } = params
  if (mode !== 'form' && mode !== 'url') return undefined
  const fields = requestedSchema?.properties ?? {}
  const questions = buildFormQuestions(fields)
  const isToolCall = meta?.codex_approval_kind === 'mcp_tool_call'
  return {
    request: {
      title: isToolCall ? `Use a tool of ${serverName}` : `Answer a request from ${serverName}`,
      details: joinParagraphs(message, url, meta?.tool_params && JSON.stringify(meta.tool_params, null, 2)),
      ...(questions.length > 0 && { questions }),
      ...buildDecisions(isToolCall && [meta.persist].flat().includes('session') ? 'this tool' : undefined),
    },
    // `message` names the tool.
    grantKeys: questions.length === 0 ? [['tool', serverName, message]] : [],
    buildResult({ decision, answers = {} }) {
      if (decision === 'deny') return { action: 'decline' }
      const content = mode === 'form' ? buildFormContent(fields, answers) : null
      return { action: 'accept', content, _meta: decision === 'allow_for_chat' ? { persist: 'session' } : null }
    },
  }
}

/** Returns `undefined` for a request that the owner cannot answer. `diff` and `paths` are those of its item. */
export function convertServerRequest(
  method: string,
  params: object,
  diff?: string,
  paths: string[] = [],
): Approval | undefined {
  switch (method) {
    case 'item/commandExecution/requestApproval':
      return convertCommandRequest(params)
    case 'item/fileChange/requestApproval':
      return convertFileChangeRequest(params, diff, paths)
    case 'item/permissions/requestApproval':
      return convertPermissionsRequest(params as PermissionsParams)
    case 'item/tool/requestUserInput':
      return convertUserInputRequest(params as UserInputParams)
    case 'mcpServer/elicitation/request':
      return convertElicitation(params as ElicitationParams)
    default:
      return undefined
  }
}

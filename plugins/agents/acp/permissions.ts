// Converts permission requests to approvals, and the owner's decisions to the agent's option ids.
import { randomUUID } from 'node:crypto'
import type { PermissionOption, RequestPermissionRequest, RequestPermissionResponse } from '@agentclientprotocol/sdk'
import type { AcpAgent, AgentEvent, ApprovalDecision, ApprovalRequest, SessionOptions } from '../../contracts/index.ts'
import type { ToolItem } from './items.ts'
import { buildDiff, getCommand, getItemKind, getText } from './tool-calls.ts'

export const CANCELLED: RequestPermissionResponse = { outcome: { outcome: 'cancelled' } }

type OptionsByDecision = Record<ApprovalDecision, PermissionOption | undefined>

interface OpenRequest {
  item: ToolItem
  options: OptionsByDecision
  resolve(response: RequestPermissionResponse): void
}

export type PermissionBroker = ReturnType<typeof createPermissionBroker>

const selectOption = (option: PermissionOption | undefined): RequestPermissionResponse =>
  option ? { outcome: { outcome: 'selected', optionId: option.optionId } } : CANCELLED

/** Omits `reject_always` and the unknown `allow_always` options, which may outlast the chat. */
function mapOptions(options: PermissionOption[], { sessionScopedOptions = {} }: AcpAgent): OptionsByDecision {
  return {
    allow: options.find(({ kind }) => kind === 'allow_once'),
    allow_for_chat: options.find(
      ({ kind, optionId }) => kind === 'allow_always' && Object.hasOwn(sessionScopedOptions, optionId),
    ),
    deny: options.find(({ kind }) => kind === 'reject_once'),
  }
}

function describeAction({ call, title = '' }: ToolItem, directory: string): Omit<ApprovalRequest, 'decisions'> {
  const text = getText(call) || undefined
  const diff = buildDiff(call, directory)
  if (getItemKind(call) === 'command') {
    const { cwd, workdir } = Object(call.rawInput)
    const commandDirectory = [workdir, cwd].find((value) => typeof value === 'string')
    return { title: 'Run a command', command: getCommand(call), directory: commandDirectory, details: text }
  }
  if (diff) return { title: `Edit ${title}`, diff, details: text }
  if (call.kind === 'switch_mode' && text) return { title, plan: text }
  const input = Object.keys(Object(call.rawInput)).length > 0 && JSON.stringify(call.rawInput, null, 2)
  const details = [text, input].filter(Boolean).join('\n\n') || undefined
  return { title: call.title ?? title, details }
}

export function createPermissionBroker(
  agent: AcpAgent,
  { directory, grants: chatGrants = [] }: SessionOptions,
  emit: (event: AgentEvent) => void,
) {
  const openRequests = new Map<string, OpenRequest>()

  function withdrawRequest(requestId: string): void {
    openRequests.get(requestId)?.resolve(CANCELLED)
    if (openRequests.delete(requestId)) emit({ type: 'approval_withdrawn', requestId })
  }

  async function requestDecision(
    params: RequestPermissionRequest,
    item: ToolItem,
    signal: AbortSignal,
  ): Promise<RequestPermissionResponse> {
    const options = mapOptions(params.options, agent)
    if (item.isBackchannelTool) return selectOption(options.allow)

    const decisions = (['allow', 'allow_for_chat'] as const).filter((decision) => options[decision])
    const scopesByKind = options.allow_for_chat && agent.sessionScopedOptions?.[options.allow_for_chat.optionId]
    const chatScope = scopesByKind?.[item.call.kind ?? 'default'] ?? scopesByKind?.default
    const request: ApprovalRequest = {
      ...describeAction(item, directory),
      decisions: [...decisions, 'deny'],
      chatScope,
    }
    // The agent keeps a grant only in the process that received it, and does not report its exact scope.
    const grant = chatScope && request.command && JSON.stringify([request.command, request.directory])
    if (grant && chatGrants.includes(grant)) return selectOption(options.allow_for_chat)
    const requestId = randomUUID()
    const { promise, resolve } = Promise.withResolvers<RequestPermissionResponse>()
    openRequests.set(requestId, { item, options, resolve })
    signal.addEventListener('abort', () => withdrawRequest(requestId))
    emit({ type: 'approval', requestId, itemId: item.id, request, grants: grant ? [grant] : [] })
    return promise
  }

  /** Returns the request's item, or `undefined` if the request is not open. */
  function answerRequest(requestId: string, decision: ApprovalDecision): ToolItem | undefined {
    const request = openRequests.get(requestId)
    openRequests.delete(requestId)
    request?.resolve(selectOption(request.options[decision]))
    return request?.item
  }

  /** Withdraws the open requests of `item`, or all if it is omitted. */
  function withdrawRequests(item?: ToolItem): void {
    for (const [requestId, request] of openRequests) if (!item || request.item === item) withdrawRequest(requestId)
  }

  return { requestDecision, answerRequest, withdrawRequests }
}

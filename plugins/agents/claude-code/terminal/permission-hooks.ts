// Holds `PermissionRequest` hooks open until either the owner or the terminal has answered.
import { randomUUID } from 'node:crypto'
import { isDeepStrictEqual } from 'node:util'
import { assertValid, Type } from '../../../../kernel/index.ts'
import type { ApprovalResponse, TerminalEvent } from '../../../contracts/index.ts'
import { buildApprovalRequest, buildPermissionResult } from '../stream-json/permissions.ts'
import type { PermissionRequest } from '../stream-json/protocol.ts'

/** If no prompt is shown by then, Claude Code is waiting for the hook first, as it does for a background subagent. */
const PROMPT_TIMEOUT_MS = 500

const HookInput = Type.Object({
  tool_name: Type.String(),
  tool_input: Type.Record(Type.String(), Type.Unknown()),
  permission_suggestions: Type.Optional(Type.Array(Type.Any())),
  first_requested_at: Type.Optional(Type.Integer()),
})

/** The transcript's row for a tool call that has been permitted. */
export interface CallStart {
  type: 'call-started'
  name: string
  input: unknown
  timestamp: string
}

interface OpenHook {
  request: PermissionRequest
  receivedAt: number
  hasCard: boolean
  resolve(hookOutput?: object): void
}

export interface PermissionHooks {
  handleHook(hookInput: object, signal: AbortSignal, missedCalls: CallStart[]): Promise<object | undefined>
  respond(requestId: string, response: ApprovalResponse | undefined): void
  /** An answer in the terminal does not end the hook, so the end of the prompt is the signal for it. */
  setPrompting(isPrompting: boolean): void
  /** The signal for one of several prompts in a row, between which the terminal never stops prompting. */
  handleCallStart(call: CallStart): void
  releaseAll(): void
}

const isHookCall = ({ request, receivedAt }: OpenHook, { name, input, timestamp }: CallStart): boolean =>
  receivedAt <= Date.parse(timestamp) && request.tool_name === name && isDeepStrictEqual(request.input, input)

export function createPermissionHooks(directory: string, emit: (event: TerminalEvent) => void): PermissionHooks {
  const hooks = new Map<string, OpenHook>()
  let isPrompting = false

  function releaseHook(requestId: string, hookOutput?: object): void {
    const hook = hooks.get(requestId)
    hooks.delete(requestId)
    hook?.resolve(hookOutput)
    if (hook?.hasCard) emit({ type: 'approval_withdrawn', requestId })
  }

  function updateCards(): void {
    for (const [requestId, hook] of hooks) {
      if (hook.hasCard === isPrompting) continue
      if (hook.hasCard) {
        releaseHook(requestId)
      } else {
        const request = buildApprovalRequest(hook.request, directory)
        hook.hasCard = true
        emit({ type: 'approval', requestId, request })
      }
    }
  }

  async function handleHook(
    hookInput: object,
    signal: AbortSignal,
    missedCalls: CallStart[],
  ): Promise<object | undefined> {
    assertValid(HookInput, hookInput)
    const { tool_name, tool_input: input, permission_suggestions, first_requested_at } = hookInput
    const requestId = randomUUID()
    const request: PermissionRequest = {
      subtype: 'can_use_tool',
      tool_use_id: requestId,
      tool_name,
      input,
      permission_suggestions,
    }
    // Throws for input of an unknown form, before the hook is stored.
    buildApprovalRequest(request, directory)
    const { promise, resolve } = Promise.withResolvers<object | undefined>()
    const hook = { request, receivedAt: first_requested_at ?? Date.now(), hasCard: false, resolve }
    if (missedCalls.some((call) => isHookCall(hook, call))) return undefined
    hooks.set(requestId, hook)
    signal.addEventListener('abort', () => releaseHook(requestId))
    setTimeout(() => !hook.hasCard && releaseHook(requestId), PROMPT_TIMEOUT_MS).unref()
    if (signal.aborted) releaseHook(requestId)
    updateCards()
    return promise
  }

  return {
    handleHook,
    respond(requestId, response) {
      const request = hooks.get(requestId)?.request
      const decision = request && response && buildPermissionResult(request, response)
      releaseHook(requestId, decision && { hookSpecificOutput: { hookEventName: 'PermissionRequest', decision } })
    },
    setPrompting(value) {
      isPrompting = value
      updateCards()
    },
    handleCallStart(call) {
      const match = hooks.entries().find(([, hook]) => isHookCall(hook, call))
      if (match) releaseHook(match[0])
    },
    releaseAll: () => hooks.keys().forEach((requestId) => releaseHook(requestId)),
  }
}

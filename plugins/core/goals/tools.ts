import { BackchannelError, Type } from '../../../kernel/index.ts'
import { defineTool, type AgentTool, type Goal, type ToolCall, type ToolResult } from '../../contracts/index.ts'
import { getRequestLimits, limitWaitTimeout } from '../../lib/request-limits.ts'
import type { ClaimRegistry } from './claims.ts'
import type { GoalDependencies } from './state-machine.ts'
import { finishByAgent, resumeByAgent, setByAgent, validateText, isUnfinished, type GoalState } from './transitions.ts'
import {
  CLAIM_FAILED_NEXT_STEP,
  LIVE_NEXT_STEP_BY_STATUS,
  LIVE_VERIFYING_NEXT_STEP,
  NEXT_STEP_BY_STATUS,
  VERIFYING_NEXT_STEP,
} from './prompts.ts'
import type { Verifier } from './verification.ts'

/** How long `goal_finish` waits for the goal's gates. It is below the tool call timeout of every supported client. */
const CLAIM_WAIT_MS = 25_000

const requestId = Type.String({
  minLength: 1,
  maxLength: 512,
  description: 'A new id for each change. A retry reuses it.',
})
const expectedRevision = Type.Integer({
  minimum: 0,
  description: 'The revision that you last read; 0 if there never was a goal.',
})
const annotations = { readOnlyHint: false, destructiveHint: false, idempotentHint: true, openWorldHint: false }

function getNextStep({ status, runningGate, feedback }: Goal, { isLiveSession }: ToolCall): string {
  if (runningGate) return isLiveSession ? LIVE_VERIFYING_NEXT_STEP : VERIFYING_NEXT_STEP
  if (feedback && status === 'active') return CLAIM_FAILED_NEXT_STEP
  return (isLiveSession ? LIVE_NEXT_STEP_BY_STATUS : NEXT_STEP_BY_STATUS)[status]
}

export function createGoalTools(
  { db, chat, conversations, stateMachine, store, optionRegistry }: GoalDependencies,
  verifier: Verifier,
  claims: ClaimRegistry,
): AgentTool[] {
  /** Runs `operation` in a transaction, and clears the change notice if it returns the current revision. */
  function runAndReply(call: ToolCall, operation: (chatId: string) => Goal): Promise<ToolResult> {
    return db.write(() => {
      const chatId = chat.idOf(call)
      const goal = stateMachine.getView(chatId, operation(chatId))
      if (goal.revision === stateMachine.getRow(chatId).revision) store.updateChangeNotice(chatId, null)
      if (goal.feedback) db.afterCommit(() => claims.unreadFeedback.delete(chatId))
      return { ...goal, next: getNextStep(goal, call) }
    })
  }

  function activateGoal(
    call: ToolCall,
    input: { requestId: string; expectedRevision: number; markdown?: string },
    transition: (goal: GoalState) => GoalState,
  ): Promise<ToolResult> {
    return runAndReply(call, (chatId) =>
      conversations.runOnce(call, input.requestId, [input.expectedRevision, input.markdown], () => {
        if (chat.summary(chatId).stopped) {
          throw new BackchannelError(
            'conflict',
            'stopped',
            'The owner pressed Stop, and only they can lift it. End your turn.',
          )
        }
        return stateMachine.applyTransition(chatId, 'agent', transition, input.expectedRevision)
      }),
    )
  }

  /** A goal set by the agent gets the default budgets, unless the owner has not acted since the previous goal. */
  const applyDefaultBudgets = (goal: GoalState): GoalState =>
    isUnfinished(goal) || goal.usedTurns > 0 ? goal : { ...goal, ...stateMachine.getDefaultBudgets() }

  const inheritOptions = (goal: GoalState): GoalState =>
    isUnfinished(goal) ? goal : { ...goal, ...optionRegistry.getInheritedOptions(goal) }

  return [
    defineTool({
      name: 'goal_read',
      title: 'Read the goal',
      description:
        "Returns this chat's Backchannel goal: its objective, status and revision. Call it when told that the goal changed.",
      input: {},
      annotations: { ...annotations, readOnlyHint: true },
      kind: 'control',
      run: (_, call) => runAndReply(call, stateMachine.get),
    }),

    defineTool({
      name: 'goal_set',
      title: 'Set the goal',
      description:
        "Makes or rewrites this chat's Backchannel goal, and starts it. Use it only when the owner asks for a goal. " +
        'Until goal_finish, you cannot complete your turn and the owner’s queued requests wait.',
      input: {
        requestId,
        expectedRevision,
        markdown: Type.String({ description: 'The objective, and how to tell that it is met.' }),
      },
      annotations,
      run: (input, call) =>
        activateGoal(call, input, (goal) => setByAgent(inheritOptions(applyDefaultBudgets(goal)), input.markdown)),
    }),

    defineTool({
      name: 'goal_resume',
      title: 'Resume the goal',
      description:
        'Makes the goal active again: a blocked one once the obstacle is gone, a paused one only if the owner asks.',
      input: { requestId, expectedRevision },
      annotations,
      run: (input, call) => activateGoal(call, input, resumeByAgent),
    }),

    defineTool({
      name: 'goal_finish',
      title: 'Finish the goal',
      description:
        'Ends the goal as "completed", once you have checked that all of it is met, or as "blocked", when you cannot ' +
        'go on without the owner. The owner is shown the summary or the reason. A reply alone finishes nothing.',
      input: {
        expectedRevision,
        status: Type.Enum(['completed', 'blocked']),
        summary: Type.Optional(Type.String({ description: 'If completed: what was done, in Markdown.' })),
        reason: Type.Optional(Type.String({ description: 'Required if blocked: what you need from the owner.' })),
      },
      annotations,
      kind: 'control',
      async run({ expectedRevision, status, summary, reason }, call) {
        if (status === 'blocked' && !reason?.trim()) {
          throw new BackchannelError('invalid', 'invalid_input', 'reason: is required to block a goal')
        }
        const report = (status === 'blocked' ? [reason, summary] : [summary, reason])
          .filter((text) => text?.trim())
          .join('\n\n')
        const note = report ? validateText(report, status === 'blocked' ? 'reason' : 'summary') : null
        let isGated = false
        const result = await runAndReply(call, (chatId) => {
          const goal = stateMachine.getRow(chatId)
          const isRetry = goal.revision === expectedRevision + 1 && goal.status === status && goal.note === note
          if (isRetry) return stateMachine.get(chatId)
          return stateMachine.applyTransition(
            chatId,
            'agent',
            (current) => {
              const finishedGoal = finishByAgent(current, status, note)
              isGated = status === 'completed' && current.gates.length > 0
              return isGated ? current : finishedGoal
            },
            expectedRevision,
          )
        })
        if (!isGated) return result
        const timeoutMs = limitWaitTimeout(CLAIM_WAIT_MS, getRequestLimits(call.meta))
        await verifier.waitForClaim(
          { chatId: chat.idOf(call), revision: expectedRevision, note },
          timeoutMs,
          call.signal,
        )
        return runAndReply(call, stateMachine.get)
      },
    }),
  ]
}

// Excludes the waits that a goal is not responsible for from its time budget.
import type { Goals } from '../../contracts/index.ts'
import type { WakeSnapshot } from './snapshot.ts'

/** The largest valid timestamp. Only `resumeTimeBudget` ends this suspension. */
const INDEFINITE_TIME = 8.64e15

function getSuspensionEnd({ state: { step }, status, deferral }: WakeSnapshot): number {
  if (status.phase === 'attention' && step.kind === 'failed' && step.suspendsTimeBudget) return INDEFINITE_TIME
  return deferral?.suspendsTimeBudget ? (deferral.until ?? INDEFINITE_TIME) : 0
}

export function suspendTimeBudgetIfWaiting(goals: Goals | undefined, snapshot: WakeSnapshot): void {
  const { status, suspendedUntil = 0 } = snapshot.inputs.goal
  const until = getSuspensionEnd(snapshot)
  if (status === 'active' && until > suspendedUntil) goals?.suspendTimeBudget(snapshot.chatId, until)
}

/** Call it when the agent is prompted, becomes active or is replaced, which may precede the end of the suspension. */
export function resumeTimeBudget(
  goals: Goals | undefined,
  chatId: string,
  goal: { suspendedUntil?: number } | undefined,
): void {
  if (goal?.suspendedUntil) goals?.suspendTimeBudget(chatId, 0)
}

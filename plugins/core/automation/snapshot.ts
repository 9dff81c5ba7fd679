// Loads the rule inputs for one chat, and saves the resulting state.
import { isDeepStrictEqual } from 'node:util'
import type { PluginContext } from '../../../kernel/index.ts'
import type {
  Chat,
  Clock,
  Conversations,
  Db,
  Delivery,
  Driver,
  DriverRegistry,
  DriverStatus,
  Goals,
  Pairing,
  ChatProjects,
  Retries,
} from '../../contracts/index.ts'
import { RETURN_MS } from '../../contracts/index.ts'
import { findDeferral, getPendingWake } from './deferrals.ts'
import type { NamedDeferral, SchedulerState, WakeInputs } from './rules/state.ts'
import { reconcileState } from './rules/transitions.ts'
import { decideWake, addResendOption, type WakeDecision } from './rules/decision.ts'
import { getRetryTime } from './rules/purpose.ts'
import type { Store } from './store.ts'

export interface AutomationDependencies {
  ctx: PluginContext<{ enabled: boolean }>
  db: Db
  clock: Clock
  chat: Chat
  conversations: Conversations
  delivery: Delivery
  pairing: Pairing
  driverRegistry: DriverRegistry
  goals: Goals | undefined
  chatProjects: ChatProjects | undefined
  retries: Retries
  store: Store
  /** When the service started, or the clock last jumped. */
  resumedAt: number
  /** Publishes the chat's wake status and evaluates the chat again, after the current transaction commits. */
  markWakeStateChanged: (chatId: string) => void
}

export interface WakeSnapshot extends WakeDecision {
  chatId: string
  state: SchedulerState
  /** The persisted state, before `reconcileState`. */
  storedState: SchedulerState | undefined
  inputs: WakeInputs
  driver: Driver | undefined
  deferral: NamedDeferral | undefined
}

export const formatWakeId = (chatId: string, wakeNumber: number): string => `${chatId}-${wakeNumber}`

const createMissingDriverStatus = (agent: string): DriverStatus => ({
  state: 'unavailable',
  message: `No driver offers "${agent}" any more. Install it again, or choose another agent.`,
})

/** Read-only. Returns undefined if the chat is not paired. */
export function loadSnapshot(dependencies: AutomationDependencies, chatId: string): WakeSnapshot | undefined {
  const { ctx, clock, chat, delivery, pairing, driverRegistry, goals, retries, store, resumedAt } = dependencies
  const link = pairing.getPairing(chatId)
  if (!link) return undefined
  const { driver, offer, status = createMissingDriverStatus(link.agent) } = driverRegistry.findAgent(link.agent) ?? {}
  const backlog = delivery.getBacklog(chatId)
  const inputs: WakeInputs = {
    now: clock.now(),
    isEnabled: ctx.config.enabled,
    link,
    title: offer?.title ?? link.agent,
    driver: status,
    processState: driver?.lifeOf?.(chatId),
    chat: chat.summary(chatId),
    backlog,
    goal: goals?.getGoal(chatId) ?? { status: 'none', revision: 0 },
    retries,
    reconnectDeadline: resumedAt + Math.min(RETURN_MS, backlog.inactivityTimeoutMs),
  }
  const storedState = store.getState(chatId)
  const state = reconcileState(storedState, inputs)
  const pendingWake = getPendingWake(chatId, state, inputs)
  const deferral = pendingWake && findDeferral(ctx, pendingWake, inputs.now)
  const decision = decideWake(state, inputs, deferral)
  return { chatId, state, storedState, inputs, driver, deferral, ...addResendOption(decision, state, inputs) }
}

/** Saves `nextState`, and posts a warning for a new failure that has no automatic retry, unless `isReported`. */
export function saveState(
  { db, chat, store, markWakeStateChanged }: AutomationDependencies,
  { chatId, storedState, inputs }: WakeSnapshot,
  nextState: SchedulerState,
  isReported = false,
): void {
  const state = reconcileState(nextState, inputs)
  if (state === storedState || isDeepStrictEqual(state, storedState)) return
  const { step } = state
  const isNewFailure =
    step.kind === 'failed' && (storedState?.step.kind !== 'failed' || storedState.step.wakeId !== step.wakeId)
  db.transaction(() => {
    store.saveState(chatId, state)
    markWakeStateChanged(chatId)
    if (isReported || !isNewFailure || step.isPaused || getRetryTime(state, step, inputs) !== undefined) return
    chat.postEntry(chatId, {
      role: 'warning',
      text: step.reason === 'unanswered' ? step.message : `Could not wake ${inputs.title}. ${step.message}`,
    })
  })
}

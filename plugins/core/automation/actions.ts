import { BackchannelError } from '../../../kernel/index.ts'
import { automationActions, implement, type OwnerAction, type WakeStatus } from '../../contracts/index.ts'
import { endDeferrals, getPendingWake } from './deferrals.ts'
import type { SchedulerState } from './rules/state.ts'
import { applyDeferralPause, applyDismissal, applyPause, applyRetry } from './rules/transitions.ts'
import { saveState, loadSnapshot, type AutomationDependencies, type WakeSnapshot } from './snapshot.ts'
import type { WakeScheduler } from './scheduler.ts'

const PAGE_SIZE = 50
const DEFERRAL_PAUSE_MESSAGE = 'You paused this chat while it was waiting to resume.'

export function createOwnerActions(dependencies: AutomationDependencies, scheduler: WakeScheduler): OwnerAction[] {
  const { ctx, db, chat, store } = dependencies
  const getWakeStatus = (chatId: string): WakeStatus => scheduler.getWakeStatus(chat.summary(chatId).id)

  function createControlHandler(
    verb: string,
    isApplicable: (snapshot: WakeSnapshot) => boolean,
    transition: (snapshot: WakeSnapshot) => SchedulerState,
  ) {
    return ({ chatId }: { chatId: string }): Promise<WakeStatus> =>
      db.write(() => {
        const snapshot = loadSnapshot(dependencies, chatId)
        if (!snapshot || !isApplicable(snapshot)) {
          throw new BackchannelError(
            'conflict',
            'no_wake_error',
            `There is nothing to ${verb}. ${getWakeStatus(chatId).text}`,
          )
        }
        saveState(dependencies, snapshot, transition(snapshot))
        return getWakeStatus(chatId)
      })
  }

  // Checks the step instead of the controls, so that a retry that has just become due can still be cancelled.
  const hasError = ({ state }: WakeSnapshot): boolean => state.step.kind === 'failed'
  const canRetry = ({ status: { controls }, state }: WakeSnapshot): boolean =>
    !state.attempt && (controls.includes('retry') || controls.includes('continue'))

  return implement(automationActions, {
    'wake.status': ({ chatId }) => getWakeStatus(chatId),
    'wake.retry': (input) =>
      createControlHandler('retry', canRetry, ({ state, inputs }) => applyRetry(state, inputs, input.resend))(input),
    'wake.pause': createControlHandler(
      'pause',
      (snapshot) => hasError(snapshot) || snapshot.status.controls.includes('pause'),
      ({ state, inputs, status }) =>
        status.phase === 'deferred' ? applyDeferralPause(state, inputs, DEFERRAL_PAUSE_MESSAGE) : applyPause(state),
    ),
    'wake.endDeferral': createControlHandler(
      'resume',
      ({ status }) => status.controls.includes('endDeferral'),
      ({ chatId, state, inputs }) => {
        endDeferrals(ctx, getPendingWake(chatId, state, inputs)!)
        dependencies.markWakeStateChanged(chatId)
        return applyRetry(state, inputs)
      },
    ),
    'wake.dismiss': createControlHandler(
      'dismiss',
      (snapshot) => hasError(snapshot) || snapshot.status.controls.includes('dismiss'),
      ({ state, inputs }) => applyDismissal(state, inputs),
    ),
    'wake.history': ({ chatId, before = Infinity }) => ({
      wakes: store.listWakes(chat.summary(chatId).id, before, PAGE_SIZE),
    }),
  })
}

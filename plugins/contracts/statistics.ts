import { service, Type, type Static } from '../../kernel/index.ts'
import { WakeState } from './wake-records.ts'
import { action } from './owner-actions.ts'

export const Figures = Type.Object({
  /** Owner requests, messages or goals, that an agent completed. */
  turns: Type.Integer(),
  /** Time with the status `working`, summed over chats. */
  activeMs: Type.Integer(),
  /** Time with the status `needs_owner`, summed over chats. */
  waitingMs: Type.Integer(),
  calls: Type.Integer(),
  /** Goals that were completed. */
  goals: Type.Integer(),
})
export type Figures = Static<typeof Figures>

/** `failed` counts delivered wakes whose agent run then failed. `reason` is the `UnsentReason` of an unsent wake. */
const WakeCount = Type.Object({
  state: Type.Union([WakeState, Type.Literal('failed')]),
  reason: Type.String(),
  count: Type.Integer(),
})
export type WakeCount = Static<typeof WakeCount>

const Breakdown = Type.Array(Type.Object({ name: Type.String(), ...Figures.properties }))

/** Provides only actions. The owner app enables its statistics feature if any plugin provides this service. */
export const Statistics = service<object>('statistics@1')

export const statisticsActions = {
  'statistics.get': action(
    "Returns statistics for the last `days` days in the service's time zone, or for all time.",
    { days: Type.Optional(Type.Integer({ minimum: 1, maximum: 3660 })) },
    Type.Object({
      total: Figures,
      byDay: Breakdown,
      byProject: Breakdown,
      byAgent: Breakdown,
      wakes: Type.Array(WakeCount),
    }),
  ),
}

declare module './owner-api.ts' {
  interface KnownActions extends Readonly<typeof statisticsActions> {}
}

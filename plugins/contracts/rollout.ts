import { service, Type, type Static } from '../../kernel/index.ts'
import { chatId } from './chat-actions.ts'
import { action } from './owner-actions.ts'

/** An agent's checkpoint, from which it or a later conversation can resume the work. */
export const Report = Type.Object({
  /** Sequence number within the chat, starting at 1. */
  number: Type.Integer(),
  at: Type.Integer(),
  status: Type.String(),
  progress: Type.String(),
  nextSteps: Type.String(),
})
export type Report = Static<typeof Report>

/** Its provider also implements `rollout.list`, and the tools `rollout_read` and `rollout_update`. */
export interface Rollout {
  getLatestReport(chatId: string): Report | undefined
}

export const Rollout = service<Rollout>('rollout@2')

export const rolloutActions = {
  'rollout.list': action(
    'Lists up to 20 reports, newest first.',
    { chatId, before: Type.Optional(Type.Integer()) },
    Type.Object({ reports: Type.Array(Report) }),
  ),
}

declare module './owner-api.ts' {
  interface KnownActions extends Readonly<typeof rolloutActions> {}
}
declare module './chat.ts' {
  interface KnownDetails {
    rollout: Report | null
  }
}

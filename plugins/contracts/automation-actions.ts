import { Type } from '../../kernel/index.ts'
import { chatId } from './chat-actions.ts'
import { action } from './owner-actions.ts'
import { WakeRecord } from './wake-records.ts'
import { WakeStatus } from './wake-status.ts'

export const automationActions = {
  'wake.status': action('Returns the wake phase of the chat and the reason for it.', { chatId }, WakeStatus),
  'wake.retry': action(
    'Requests an immediate wake and resumes paused retries. With `resend`, it also resends unacknowledged messages.',
    { chatId, resend: Type.Optional(Type.Boolean()) },
    WakeStatus,
  ),
  'wake.pause': action('Pauses automatic retries without clearing the error.', { chatId }, WakeStatus),
  'wake.dismiss': action(
    'Clears the error and cancels its retries. Messages and the goal are unchanged.',
    { chatId },
    WakeStatus,
  ),
  'wake.endDeferral': action(
    "Ends the phase `deferred` and wakes the agent now. A usage limit ends for all of that agent's chats.",
    { chatId },
    WakeStatus,
  ),
  'wake.history': action(
    'Lists up to 50 wakes, newest first.',
    { chatId, before: Type.Optional(Type.Integer()) },
    Type.Object({ wakes: Type.Array(WakeRecord) }),
  ),
}

declare module './owner-api.ts' {
  interface KnownActions extends Readonly<typeof automationActions> {}
}

import { hook, service } from '../../kernel/index.ts'
import type { WakeRecord } from './wake-records.ts'
import type { WakeIndicator, WakeStatus } from './wake-status.ts'

/** Wakes the agents of paired chats. Its provider also adds `automationActions` and the `wake` chat detail. */
export interface Automation {
  getWakeStatus(chatId: string): WakeStatus
}

export const Automation = service<Automation>('automation@2')

/** Called when a wake's outcome is recorded, inside that transaction. */
export const WakeEnded = hook<{ chatId: string; wake: WakeRecord }>('automation.wake-ended@1')

declare module './chat-summary.ts' {
  interface KnownSummaryFields {
    /** Present if a driver manages the agent. */
    wake: WakeIndicator
  }
}
declare module './chat.ts' {
  interface KnownDetails {
    wake: WakeStatus
  }
}

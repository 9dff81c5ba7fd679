// A turn that is typed in a terminal leaves the chat's activity at `idle` until its first tool call. A hold keeps the
// queue private meanwhile.
import type { PluginContext } from '../../../../kernel/index.ts'
import { ManagedHolds, type Chat, type Db, type Hold, type Queue } from '../../../contracts/index.ts'

const TURN_HOLD: Hold = { name: 'terminal-turn', label: 'a turn in the terminal' }

/** Runs inside a transaction. */
export type TurnHoldSetter = (chatId: string, isHeld: boolean) => void

export function createTurnHoldSetter(
  ctx: PluginContext,
  { db, chat, queue }: { db: Db; chat: Chat; queue: Queue },
): TurnHoldSetter {
  ctx.add(ManagedHolds, TURN_HOLD.name)
  // A crash may have left a hold.
  ctx.onReady(() => db.transaction(() => chat.listIds().forEach((chatId) => queue.removeHold(chatId, TURN_HOLD.name))))
  return (chatId, isHeld) => (isHeld ? queue.addHold(chatId, TURN_HOLD) : queue.removeHold(chatId, TURN_HOLD.name))
}

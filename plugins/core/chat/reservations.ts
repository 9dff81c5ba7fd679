// Attaches a conversation at its first call to the chat for which `Backfill.reserveConversation` reserved it.
import { GetReservationName, IdentityResolvers, type ToolCall, type ToolExtension } from '../../contracts/index.ts'
import type { ChatDependencies } from './dependencies.ts'
import { canLeaveChat } from './handoff.ts'
import { findMetaIdentity, findCallIdentity } from './rules/identity.ts'

export const buildReservationKey = (name: string): string => `former:${name}`

/** Must be registered before the extension that creates a chat for an unknown conversation. */
export function createReservationExtension(
  dependencies: Pick<ChatDependencies, 'ctx' | 'db' | 'store' | 'waits'>,
): ToolExtension {
  const { ctx, db, store, waits } = dependencies

  function claimReservation(call: ToolCall, reservationKey: string): void {
    const resolvers = ctx.all(IdentityResolvers)
    const key = findMetaIdentity(resolvers, call.meta)?.key
    const reservation = store.conversations.find(reservationKey)
    if (!reservation || !key || key !== findCallIdentity(resolvers, call)?.key) return
    // A conversation that connected before the reservation keeps its own chat if the owner has used that chat.
    const existingConversation = store.conversations.find(key)
    if (
      existingConversation &&
      (existingConversation.isRetired ||
        reservation.isRetired ||
        existingConversation.chatId === reservation.chatId ||
        !canLeaveChat(dependencies, call))
    )
      return
    if (existingConversation) waits.cancel(existingConversation.chatId)
    store.conversations.rekey(reservationKey, key)
  }

  return {
    around(call, next) {
      const name = ctx.call(GetReservationName, { meta: call.meta })
      if (!name || !store.conversations.find(buildReservationKey(name))) return next()
      return db.write(() => claimReservation(call, buildReservationKey(name))).then(next)
    },
  }
}

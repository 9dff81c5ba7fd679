import { Type } from '../../kernel/index.ts'
import { chatId } from './chat-actions.ts'
import { AgentChoice } from './chat-agents.ts'
import { action } from './owner-actions.ts'
import { Invitation, PairingLink } from './pairing-links.ts'

export const pairingActions = {
  'chat.handoff': action(
    'Returns a prompt that hands the chat off to the conversation into which it is pasted.',
    { chatId },
    Invitation,
  ),
  'pairing.start': action(
    "Pairs the chat's conversation by its `address`. If that is omitted, the driver starts a new conversation, which takes over the chat.",
    { chatId, ...AgentChoice.properties, address: Type.Optional(Type.String({ maxLength: 2000 })) },
    PairingLink,
  ),
  'pairing.update': action(
    'Sets the model, effort and access of later wakes. An omitted field is reset to its default.',
    { chatId, ...Type.Omit(AgentChoice, ['agent']).properties },
    PairingLink,
  ),
  'pairing.remove': action('Unpairs the chat, so that it is no longer woken.', { chatId }, Type.Object({})),
}

declare module './owner-api.ts' {
  interface KnownActions extends Readonly<typeof pairingActions> {}
}

import { SvelteMap } from 'svelte/reactivity'
import type { Invitation } from '../../../plugins/contracts/index.ts'
import { onStoredChange, readStored, writeStored } from '../components/local-storage.ts'
import { act } from '../service/transport.svelte.ts'

// Invitations are stored locally: the service returns a token only once, and creating another invalidates the prompt
// that the owner may have just copied.
const KEY_PREFIX = 'invitation:'

export type StoredInvitation = Partial<Pick<Invitation, 'prompt' | 'invitationId'>>

/** The latest invitation that this browser created for each chat. */
const invitationsByChatId = new SvelteMap<string, StoredInvitation | undefined>()

onStoredChange((key) => {
  if (key.startsWith(KEY_PREFIX)) invitationsByChatId.set(key.slice(KEY_PREFIX.length), readStored(key))
})

export function saveInvitation(chatId: string, invitation: StoredInvitation | undefined): void {
  invitationsByChatId.set(chatId, invitation)
  writeStored(KEY_PREFIX + chatId, invitation)
}

export function getStoredInvitation(chatId: string): StoredInvitation | undefined {
  return invitationsByChatId.get(chatId) ?? readStored(KEY_PREFIX + chatId)
}

export async function createInvitation(chatId: string): Promise<StoredInvitation> {
  const { prompt, invitationId } = await act('chat.handoff', { chatId })
  saveInvitation(chatId, { prompt, invitationId })
  return { prompt, invitationId }
}

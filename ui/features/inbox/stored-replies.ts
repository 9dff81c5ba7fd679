// The answers that the owner has typed in the inbox and not sent.
import type { ActionOutput } from '../../../plugins/contracts/index.ts'
import { listStoredKeys, readStored, writeStored } from '../../core/components/local-storage.ts'
import { showToast } from '../../core/components/toasts.svelte.ts'
import { getDraft } from '../../core/composer/draft.svelte.ts'

const KEY_PREFIX = 'inbox-reply:'
const NOTICE = 'Your answer was not sent. Its question was no longer open.'

/** Ends with `chatId`, so that the entry is deleted with the chat. */
export const getReplyKey = (itemId: string, chatId: string): string => `${KEY_PREFIX}${itemId}:${chatId}`

/** Moves each answer whose item is no longer listed to its chat's draft. A truncated section may still have the item. */
export function moveOrphanedReplies({ items, totalCount }: ActionOutput<'inbox.list'>['needsOwner']): void {
  if (totalCount > items.length) return
  const listedKeys = new Set(items.map(({ id, chat }) => getReplyKey(id, chat.id)))
  for (const key of listStoredKeys()) {
    if (!key.startsWith(KEY_PREFIX) || listedKeys.has(key)) continue
    getDraft(key.split(':').at(-1)!).appendText(readStored<string>(key) ?? '', `${NOTICE} It is kept here as a draft.`)
    writeStored(key, undefined)
    showToast(`${NOTICE} It is kept as a draft in its chat.`)
  }
}

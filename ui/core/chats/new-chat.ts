import { onDestroy } from 'svelte'
import type { ActionInput } from '../../../plugins/contracts/index.ts'
import { createAction } from '../components/action.svelte.ts'
import { dialogStack } from '../components/dialog-stack.svelte.ts'
import { act } from '../service/transport.svelte.ts'
import { getChatPath, router } from '../shell/router.svelte.ts'
import { slots } from '../slots/registry.svelte.ts'
import { saveInvitation } from './invitations.ts'

export async function createChat(input: ActionInput<'chat.create'>): Promise<string> {
  const { chatId, prompt, invitationId } = await act('chat.create', input)
  saveInvitation(chatId, prompt ? { prompt, invitationId } : undefined)
  return chatId
}

/**
 * Returns a function that closes every dialog and opens a chat. It does nothing once the calling dialog has closed, since
 * the owner may then be typing in another chat.
 */
export function createChatOpener(): (chatId: string) => void {
  let isMounted = true
  onDestroy(() => (isMounted = false))
  return (chatId) => {
    if (!isMounted) return
    router.go(getChatPath(chatId))
    dialogStack.closeAll()
  }
}

async function beginNewChat(project?: string): Promise<void> {
  const [dialogItem] = slots.listItems('newChatDialog')
  if (await dialogItem?.showDialog?.(project)) return
  const { path } = router
  const chatId = await createChat({ project })
  if (router.path === path) router.go(getChatPath(chatId))
}

export const startNewChat = createAction(beginNewChat)

import type { OpenChat } from '../../core/chat/open-chat.svelte.ts'
import { showDialog } from '../../core/components/dialogs.ts'
import { act } from '../../core/service/transport.svelte.ts'

export const showWakeHistory = (chat: OpenChat): Promise<void> => showDialog(import('./WakeHistory.svelte'), { chat })
export const showPairingDialog = (chat: OpenChat): Promise<void> =>
  showDialog(import('./PairingDialog.svelte'), { chat })
export async function showModelDialog(chat: OpenChat): Promise<void> {
  await showDialog(import('./ModelDialog.svelte'), { chat })
}
export const showSettingDialog = (key: string): Promise<void> => showDialog(import('./SettingDialog.svelte'), { key })

/** Resolves with false, and shows nothing, if there is nothing to choose: no agent to start, and no worktree. */
export async function showNewChatDialog(project?: string): Promise<boolean> {
  const { agents } = await act('agent.list', {})
  const startableAgents = agents.filter(({ canStart }) => canStart)
  if (startableAgents.length === 0) {
    // The action is missing if its plugin is disabled.
    const offer = project ? await act('worktree.getOffer', { project }).catch(() => undefined) : undefined
    if (!offer?.isAvailable) return false
  }
  await showDialog(import('./NewChat.svelte'), { agents: startableAgents, project })
  return true
}

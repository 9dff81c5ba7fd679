import type { OpenChat } from '../../core/chat/open-chat.svelte.ts'
import { showDialog } from '../../core/components/dialogs.ts'

export const showProgressPanel = (chat: OpenChat): Promise<void> =>
  showDialog(import('./ProgressPanel.svelte'), { chat })

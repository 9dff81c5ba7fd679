import type { OpenChat } from '../../core/chat/open-chat.svelte.ts'
import { showDialog } from '../../core/components/dialogs.ts'

export const showSubscriptionDialog = (chat: OpenChat): Promise<void> =>
  showDialog(import('./SubscriptionDialog.svelte'), { chat })

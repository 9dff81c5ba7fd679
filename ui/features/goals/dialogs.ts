import type { Goal, QueuedMessage } from '../../../plugins/contracts/index.ts'
import type { OpenChat } from '../../core/chat/open-chat.svelte.ts'
import { showDialog } from '../../core/components/dialogs.ts'

export const showGoalEditor = (chat: OpenChat, goal: Goal): Promise<void> =>
  showDialog(import('./GoalEditor.svelte'), { chat, goal })
export const showQueuedGoalEditor = (chat: OpenChat, entry?: QueuedMessage): Promise<void> =>
  showDialog(import('./QueuedGoalEditor.svelte'), { chat, entry })
export const showGoalHistory = (chat: OpenChat): Promise<void> => showDialog(import('./GoalHistory.svelte'), { chat })

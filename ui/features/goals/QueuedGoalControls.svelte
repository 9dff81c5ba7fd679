<script lang="ts">
  import { Pencil, Target } from 'lucide'
  import type { OpenChat } from '../../core/chat/open-chat.svelte.ts'
  import { createAction } from '../../core/components/action.svelte.ts'
  import Icon from '../../core/components/Icon.svelte'
  import { act } from '../../core/service/transport.svelte.ts'
  import { showQueuedGoalEditor } from './dialogs.ts'

  let { chat, queueEntry }: { chat: OpenChat; queueEntry: { id: string } } = $props()
  const openEditor = createAction(async () =>
    showQueuedGoalEditor(chat, await act('queue.get', { chatId: chat.id, id: queueEntry.id })),
  )
</script>

<small><Icon icon={Target} size={14} /> Goal</small>
<button class="icon" aria-label="Edit the queued goal" title="Edit" onclick={openEditor}>
  <Icon icon={Pencil} size={15} />
</button>

<style>
  small {
    display: flex;
    flex: none;
    order: -1;
    align-items: center;
    gap: 4px;
    margin-right: 8px;
    color: var(--accent);
  }
</style>

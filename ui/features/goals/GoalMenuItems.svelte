<script lang="ts">
  import { History, ListPlus, Target } from 'lucide'
  import type { OpenChat } from '../../core/chat/open-chat.svelte.ts'
  import MenuItem from '../../core/components/MenuItem.svelte'
  import { service } from '../../core/service/status.svelte.ts'
  import { showGoalEditor, showGoalHistory, showQueuedGoalEditor } from './dialogs.ts'

  let { chat }: { chat: OpenChat } = $props()
  const goal = $derived(chat.details.goal)
</script>

{#if goal}
  {const label = $derived(goal.status === 'none' || goal.status === 'completed' ? 'Set a goal' : 'Edit the goal')}
  <MenuItem {label} icon={Target} run={() => showGoalEditor(chat, goal)} />
  {#if service.mayProvide('goal-queue@1')}<MenuItem
      label="Queue a goal"
      icon={ListPlus}
      run={() => showQueuedGoalEditor(chat)}
    />{/if}
  {#if goal.revision > 0}<MenuItem label="Goal history" icon={History} run={() => showGoalHistory(chat)} />{/if}
{/if}

<script lang="ts">
  import { Target } from 'lucide'
  import type { OpenChat } from '../../core/chat/open-chat.svelte.ts'
  import Icon from '../../core/components/Icon.svelte'
  import { showGoalEditor } from './dialogs.ts'

  let { chat }: { chat: OpenChat } = $props()
</script>

{#if chat.details.goal?.status === 'none'}
  <button
    type="button"
    class="icon"
    aria-label="Add a goal"
    title="Add a goal"
    onclick={() => showGoalEditor(chat, chat.details.goal!)}
  >
    <Icon icon={Target} size={17} />
  </button>
{/if}

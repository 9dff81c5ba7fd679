<script lang="ts">
  import { ListChecks } from 'lucide'
  import type { OpenChat } from '../../core/chat/open-chat.svelte.ts'
  import Icon from '../../core/components/Icon.svelte'
  import { showProgressPanel } from './dialogs.ts'

  let { chat }: { chat: OpenChat } = $props()
</script>

{#if chat.details.rollout}
  <button
    class="muted"
    aria-label="Progress: {chat.details.rollout.status.slice(0, 100)}"
    title="Progress"
    onclick={() => showProgressPanel(chat)}
  >
    <Icon icon={ListChecks} /><span class="one-line">{chat.details.rollout.status.slice(0, 100)}</span>
  </button>
{/if}

<style>
  button {
    max-width: 30%;
    font-size: 13px;
    font-weight: 400;
  }

  /* Hidden on narrow screens to leave space for the title. The chat menu has the same command. */
  @media (max-width: 500px) {
    button {
      display: none;
    }
  }

  @media (max-width: 1000px) {
    span {
      display: none;
    }
  }
</style>

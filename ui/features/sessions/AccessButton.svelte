<script lang="ts">
  import { Shield } from 'lucide'
  import type { SessionDetails } from '../../../plugins/contracts/index.ts'
  import type { OpenChat } from '../../core/chat/open-chat.svelte.ts'
  import { showDialog } from '../../core/components/dialogs.ts'
  import Icon from '../../core/components/Icon.svelte'

  let { chat, session }: { chat: OpenChat; session: SessionDetails } = $props()
  const title = $derived(session.accessLevels.find(({ id }) => id === session.access)?.title ?? session.access)
</script>

{#if session.accessLevels.length > 1}
  <button
    type="button"
    class="muted"
    aria-haspopup="dialog"
    aria-label="Permission mode: {title}"
    title="Permission mode"
    onclick={() => showDialog(import('./AccessDialog.svelte'), { chat })}
  >
    <Icon icon={Shield} /><span class="one-line">{title}</span>
  </button>
{/if}

<style>
  span {
    max-width: 170px;
    font-size: 12px;
    font-weight: 400;
  }

  @media (max-width: 600px) {
    span {
      display: none;
    }
  }
</style>

<script lang="ts">
  import { SquareTerminal } from 'lucide'
  import type { OpenChat } from '../../core/chat/open-chat.svelte.ts'
  import Icon from '../../core/components/Icon.svelte'

  let { chat }: { chat: OpenChat } = $props()
</script>

{#if chat.details.terminal?.isOpen}
  <span role="img" aria-label="In a terminal" title="In a terminal"><Icon icon={SquareTerminal} size={14} /></span>
{/if}

<style>
  span {
    display: flex;
  }
</style>

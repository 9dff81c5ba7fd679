<script lang="ts">
  import { SquareTerminal } from 'lucide'
  import type { OpenChat } from '../../core/chat/open-chat.svelte.ts'
  import { showDialog } from '../../core/components/dialogs.ts'
  import MenuItem from '../../core/components/MenuItem.svelte'

  let { chat }: { chat: OpenChat } = $props()
</script>

{#if chat.details.terminal}
  <MenuItem
    label="Open in terminal"
    icon={SquareTerminal}
    run={() => showDialog(import('./TerminalDialog.svelte'), { chat })}
  />
{/if}

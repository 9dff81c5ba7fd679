<script lang="ts">
  import { ArrowRightLeft } from 'lucide'
  import type { OpenChat } from '../../core/chat/open-chat.svelte.ts'
  import MenuItem from '../../core/components/MenuItem.svelte'
  import { showDialog } from '../../core/components/dialogs.ts'

  let { chat }: { chat: OpenChat } = $props()
</script>

<MenuItem
  label="Continue in a new conversation"
  icon={ArrowRightLeft}
  run={() => showDialog(import('./HandoffDialog.svelte'), { chat })}
/>

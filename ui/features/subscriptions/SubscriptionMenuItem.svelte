<script lang="ts">
  import { AlarmClock } from 'lucide'
  import type { OpenChat } from '../../core/chat/open-chat.svelte.ts'
  import MenuItem from '../../core/components/MenuItem.svelte'
  import { showSubscriptionDialog } from './dialogs.ts'

  let { chat }: { chat: OpenChat } = $props()
</script>

{#if chat.summary?.agent === 'ChatGPT' || chat.details.subscription}
  <MenuItem label="Wake by events" icon={AlarmClock} run={() => showSubscriptionDialog(chat)} />
{/if}

<script lang="ts">
  import { Webhook } from 'lucide'
  import type { OpenChat } from '../../core/chat/open-chat.svelte.ts'
  import Icon from '../../core/components/Icon.svelte'
  import { formatDateTime } from '../../core/components/time.svelte.ts'
  import { showSubscriptionDialog } from './dialogs.ts'

  let { chat, expiresAt }: { chat: OpenChat; expiresAt: number } = $props()
</script>

<button class="muted" aria-haspopup="dialog" onclick={() => showSubscriptionDialog(chat)}>
  <Icon icon={Webhook} size={14} />
  <span class="one-line">Subscribed until {formatDateTime(expiresAt)}</span>
</button>

<style>
  button {
    justify-content: start;
    gap: 8px;
    padding: 0 12px;
    border-radius: 12px;
    font-size: 13px;
    font-weight: 400;
  }
</style>

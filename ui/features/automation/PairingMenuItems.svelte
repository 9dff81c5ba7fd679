<script lang="ts">
  import { AlarmClock, Link } from 'lucide'
  import type { OpenChat } from '../../core/chat/open-chat.svelte.ts'
  import MenuItem from '../../core/components/MenuItem.svelte'
  import { showPairingDialog, showWakeHistory } from './dialogs.ts'

  let { chat }: { chat: OpenChat } = $props()
</script>

<MenuItem label="Agent and pairing" icon={Link} run={() => showPairingDialog(chat)} />
{#if chat.details.pairing}<MenuItem label="Wake history" icon={AlarmClock} run={() => showWakeHistory(chat)} />{/if}

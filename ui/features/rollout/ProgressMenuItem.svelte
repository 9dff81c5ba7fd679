<script lang="ts">
  import { ListChecks } from 'lucide'
  import type { OpenChat } from '../../core/chat/open-chat.svelte.ts'
  import MenuItem from '../../core/components/MenuItem.svelte'
  import { showProgressPanel } from './dialogs.ts'

  let { chat }: { chat: OpenChat } = $props()
</script>

<MenuItem label="Progress" icon={ListChecks} run={() => showProgressPanel(chat)} />

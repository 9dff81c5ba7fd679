<script lang="ts">
  import type { OpenChat } from '../../core/chat/open-chat.svelte.ts'
  import { startViewReports } from './view-reports.ts'

  /** Renders nothing. It is mounted for as long as `chat` is on screen. */
  let { chat }: { chat: OpenChat } = $props()
  $effect(() => startViewReports(chat.id, () => chat.summary))
</script>

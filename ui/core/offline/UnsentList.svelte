<script lang="ts">
  import { listStoredKeys } from '../components/local-storage.ts'
  import { getDraft } from '../composer/draft.svelte.ts'
  import { outbox } from '../composer/outbox.svelte.ts'
  import { getChatPath } from '../shell/router.svelte.ts'

  /** Replaces the chat list while that cannot be loaded. */
  const drafts = listStoredKeys()
    .filter((key) => key.startsWith('draft:'))
    .map((key) => key.slice('draft:'.length))
    .map((chatId) => ({ chatId, draft: getDraft(chatId) }))
</script>

{#snippet row(chatId: string, label: string, text: string)}
  <a class="button" href={getChatPath(chatId)}>
    <span class="muted">{label}</span> <span class="one-line">{text}</span>
  </a>
{/snippet}

<p class="muted small">Your chats appear when Backchannel is back.</p>
{#each outbox.listAllMessages() as { id, chatId, text } (id)}{@render row(chatId, 'Unsent', text)}{/each}
{#each drafts as { chatId, draft } (chatId)}
  {#if draft.text}{@render row(chatId, 'Draft', draft.text)}{/if}
{/each}

<style>
  p {
    padding: 8px 12px;
  }

  a {
    display: flex;
    justify-content: start;
  }

  .muted {
    flex: none;
  }
</style>

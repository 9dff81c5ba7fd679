<script lang="ts">
  import { File, X } from 'lucide'
  import type { OpenChat } from '../../core/chat/open-chat.svelte.ts'
  import Icon from '../../core/components/Icon.svelte'
  import { formatFileSize } from '../../core/attachments/size.ts'
  import '../../core/attachments/transparency.css'

  let { chat }: { chat: OpenChat } = $props()
</script>

{#if chat.uploads.items.length > 0}
  <ul aria-label="Files to send">
    {#each chat.uploads.items as upload (upload)}
      {const { name, state } = $derived({ name: upload.name, state: upload.state })}
      <li class="card small">
        {#if state.kind === 'done' && state.attachment.thumbnailUrl}<img
            class="transparency-grid"
            src={state.attachment.thumbnailUrl}
            alt=""
          />{:else}<Icon icon={File} size={22} />{/if}
        <div>
          <div class="one-line">{name}</div>
          {#if state.kind === 'sending'}
            <progress value={state.progress} aria-label="Uploading {name}"></progress>
          {:else if state.kind === 'failed'}
            <div class="error-message" role="alert">{state.errorMessage}</div>
          {:else}
            <div class="muted">{state.attachment.previewError ?? formatFileSize(state.attachment.size)}</div>
          {/if}
        </div>
        {#if state.kind === 'failed' && state.canRetry}<button class="outlined" onclick={upload.retry}>
            Retry
          </button>{/if}
        <button
          class="icon"
          aria-label="{state.kind === 'sending' ? 'Cancel' : 'Remove'} {name}"
          onclick={() => chat.uploads.remove(upload)}
        >
          <Icon icon={X} />
        </button>
      </li>
    {/each}
  </ul>
{/if}

<style>
  ul {
    display: flex;
    flex: none;
    flex-wrap: wrap;
    gap: 6px;
    padding: 0;
  }

  li {
    display: flex;
    align-items: center;
    gap: 8px;
    max-width: min(100%, 360px);
    padding: 4px 4px 4px 8px;
  }

  img {
    flex: none;
    width: 36px;
    height: 36px;
    border-radius: 6px;
    object-fit: cover;
  }

  progress {
    width: 110px;
    accent-color: var(--accent-fill);
  }
</style>

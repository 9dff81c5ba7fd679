<script lang="ts">
  import { File } from 'lucide'
  import type { Attachment } from '../../../plugins/contracts/index.ts'
  import { showDialog } from '../components/dialogs.ts'
  import Icon from '../components/Icon.svelte'
  import { canReachFiles } from '../service/transport.svelte.ts'
  import Thumbnail from './Thumbnail.svelte'
  import { formatFileSize } from './size.ts'

  let { chatId, attachments }: { chatId: string; attachments: Attachment[] } = $props()

  const showTextViewer = (attachment: Attachment): Promise<void> =>
    showDialog(import('./TextViewer.svelte'), { attachment })
</script>

<div class="files">
  {#each attachments as attachment (attachment.id)}
    {const url = $derived(canReachFiles ? attachment.url : undefined)}
    {#if attachment.thumbnailUrl}
      <Thumbnail {chatId} {attachment} />
    {:else}
      {const isViewableText = $derived(!!url && attachment.mimeType === 'text/plain')}
      <div class={['file', { viewable: isViewableText }]}>
        {#if url && attachment.mimeType.startsWith('audio/')}
          <audio src={url} controls preload="none" aria-label={attachment.name}></audio>
        {:else if url && attachment.mimeType.startsWith('video/')}
          <!-- svelte-ignore a11y_media_has_caption (an attachment has no caption track) -->
          <video src={url} controls playsinline preload="none" aria-label={attachment.name}></video>
        {/if}
        <a href={url} download>
          <Icon icon={File} size={22} />
          <span>
            {attachment.name}<span class="muted small">
              {[formatFileSize(attachment.size), attachment.previewError, !canReachFiles && 'Open it in the owner app']
                .filter(Boolean)
                .join(' · ')}
            </span>
          </span>
        </a>
        {#if isViewableText}
          <button aria-label="View {attachment.name}" onclick={() => showTextViewer(attachment)}>View</button>
        {/if}
      </div>
    {/if}
  {/each}
</div>

<style>
  .files {
    display: flex;
    flex-wrap: wrap;
    align-items: start;
    gap: 6px;
    margin: 4px 0;
  }

  .file {
    display: grid;
    max-width: 100%;
    overflow: hidden;
    border: 1px solid var(--line);
    border-radius: 10px;
    background: var(--page);
  }

  .viewable {
    grid-template-columns: 1fr auto;
  }

  button {
    border-left: 1px solid var(--line);
    border-radius: 0;
    color: var(--accent);
  }

  a {
    display: flex;
    align-items: center;
    gap: 8px;
    padding: 6px 12px 6px 8px;
    color: inherit;
    font-size: 14px;
    overflow-wrap: anywhere;
    text-decoration: none;
  }

  a .small {
    display: block;
  }

  audio,
  video {
    width: 320px;
    max-width: 100%;
  }

  video {
    aspect-ratio: 16 / 9;
    background: #000;
  }
</style>

<script lang="ts">
  import type { Attachment } from '../../../plugins/contracts/index.ts'
  import Dialog from '../components/Dialog.svelte'
  import type { DialogProps } from '../components/dialogs.ts'
  import { formatFileSize } from './size.ts'
  import { fetchTextPreview, MAX_PREVIEW_BYTES } from './text-preview.ts'

  let { attachment, close }: { attachment: Attachment } & DialogProps = $props()
</script>

<Dialog title={attachment.name} {close} isWide>
  {#await fetchTextPreview(attachment)}
    <p class="muted" role="status">Loading…</p>
  {:then text}
    {#if attachment.size > MAX_PREVIEW_BYTES}
      <p class="muted small">Showing the first {formatFileSize(MAX_PREVIEW_BYTES)}. Download the file for the rest.</p>
    {/if}
    <!-- svelte-ignore a11y_no_noninteractive_tabindex (the keyboard must be able to scroll it) -->
    <pre tabindex="0">{text}</pre>
  {:catch error}
    <p class="error-message" role="alert">The file could not be loaded: {error.message}</p>
  {/await}
  {#snippet buttons()}
    <a class="button outlined" href={attachment.url} download>Download ({formatFileSize(attachment.size)})</a>
  {/snippet}
</Dialog>

<style>
  pre {
    max-height: calc(100dvh - 220px);
    overflow-y: auto;
    font: 13px/1.55 var(--mono);
    overflow-wrap: anywhere;
    tab-size: 4;
    white-space: pre-wrap;
  }
</style>

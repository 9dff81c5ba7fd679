<script lang="ts">
  import type { Attachment } from '../../../plugins/contracts/index.ts'
  import Dialog from '../components/Dialog.svelte'
  import type { DialogProps } from '../components/dialogs.ts'
  import { canReachFiles } from '../service/transport.svelte.ts'
  import { formatFileSize } from './size.ts'
  import './transparency.css'

  /** An image with a larger height-to-width ratio scrolls, since it would be unreadable if scaled to fit. */
  const MAX_FITTED_ASPECT_RATIO = 2.5

  /** `fallback` is the thumbnail's URL, used if the original is inaccessible or the browser cannot decode it. */
  let {
    attachment,
    label,
    fallback,
    close,
  }: { attachment: Attachment; label: string; fallback?: string } & DialogProps = $props()
  let canRenderOriginal = $state(canReachFiles)
  const isTall = $derived(attachment.thumbnail!.height / attachment.thumbnail!.width > MAX_FITTED_ASPECT_RATIO)
</script>

<Dialog title={label} {close} isWide>
  <img
    class={['transparency-grid', { tall: isTall }]}
    src={canRenderOriginal ? attachment.url : fallback}
    alt={label}
    onerror={() => (canRenderOriginal = false)}
  />
  {#snippet buttons()}
    {#if canReachFiles}
      <a class="button" href={attachment.url} target="_blank" rel="noreferrer">Open at full size</a>
      <a class="button outlined" href={attachment.url} download>Download ({formatFileSize(attachment.size)})</a>
    {/if}
  {/snippet}
</Dialog>

<style>
  img {
    max-width: 100%;
    max-height: calc(100dvh - 190px);
    margin: auto;
  }

  .tall {
    max-height: none;
  }
</style>

<script lang="ts">
  import type { Attachment } from '../../../plugins/contracts/index.ts'
  import { showDialog } from '../components/dialogs.ts'
  import { act, canReachFiles } from '../service/transport.svelte.ts'
  import './transparency.css'

  /** Thumbnails are generated at twice their display size. */
  const DISPLAY_SCALE = 0.5

  let { chatId, attachment }: { chatId: string; attachment: Attachment } = $props()
  let src = $state<string>()
  const { width, height } = $derived(attachment.thumbnail!)
  const label = $derived(attachment.isPasted ? 'Pasted image' : attachment.name)

  async function loadThumbnail(): Promise<void> {
    src = canReachFiles
      ? attachment.thumbnailUrl
      : (await act('attachment.thumbnail', { chatId, id: attachment.id })).dataUrl
  }

  // Not loading="lazy", which fetches several screens ahead.
  function loadWhenVisible(element: HTMLElement): () => void {
    const observer = new IntersectionObserver((entries) => {
      if (!src && entries.some(({ isIntersecting }) => isIntersecting)) loadThumbnail().catch(() => {})
    })
    observer.observe(element)
    return () => observer.disconnect()
  }

  const showViewer = (): unknown => showDialog(import('./Viewer.svelte'), { attachment, label, fallback: src })
</script>

<figure style:width="{Math.max(44, width * DISPLAY_SCALE)}px">
  <button
    aria-label="View {label}"
    style:aspect-ratio="{Math.max(88, width)} / {Math.max(88, height)}"
    onclick={showViewer}
    {@attach loadWhenVisible}
  >
    {#if src}<img class="transparency-grid" {src} alt="" />{/if}
  </button>
  {#if !attachment.isPasted}<figcaption class="muted small one-line" title={label}>{label}</figcaption>{/if}
</figure>

<style>
  figure {
    max-width: 100%;
  }

  figure:has(figcaption) {
    min-width: 100px;
  }

  button {
    position: relative;
    display: block;
    width: 100%;
    max-height: 240px;
    overflow: hidden;
    background: var(--hover);
  }

  img {
    position: absolute;
    inset: 0;
    max-width: 100%;
    max-height: 100%;
    margin: auto;
  }
</style>

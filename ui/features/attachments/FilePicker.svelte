<script lang="ts">
  import { Paperclip } from 'lucide'
  import type { OpenChat } from '../../core/chat/open-chat.svelte.ts'
  import Icon from '../../core/components/Icon.svelte'
  import { session } from '../../core/service/session.svelte.ts'

  /** Attaches files from the file picker, from a drop anywhere on the page, or from the clipboard. */
  let { chat }: { chat: OpenChat } = $props()
  let input = $state<HTMLInputElement>()
  let dragDepth = $state(0)

  const addFiles = (files: Iterable<File>, isPasted?: boolean): void =>
    chat.uploads.addFiles(files, session.token!, isPasted)
  /** Browsers name every pasted image `image.<extension>`. */
  const hasDefaultName = ({ name }: File): boolean => /^image\.\w+$/.test(name)
  const hasFiles = ({ dataTransfer }: DragEvent): boolean => !!dataTransfer?.types.includes('Files')

  function handleChange(): void {
    addFiles([...input!.files!])
    input!.value = ''
  }

  function handleDrop(event: DragEvent): void {
    if (!hasFiles(event)) return
    event.preventDefault()
    dragDepth = 0
    addFiles(event.dataTransfer!.files)
  }

  function handlePaste(event: ClipboardEvent): void {
    const files = [...(event.clipboardData?.files ?? [])]
    const text = event.clipboardData?.getData('text/plain').trim()
    // Spreadsheets copy an image of the cells along with their text. File managers copy the file names as text.
    const isText = !!text && files.some((file) => hasDefaultName(file) || !text.includes(file.name))
    if (files.length === 0 || isText || document.querySelector('dialog')) return
    event.preventDefault()
    for (const file of files) addFiles([file], hasDefaultName(file))
  }
</script>

<svelte:document
  ondragenter={(event) => hasFiles(event) && dragDepth++}
  ondragleave={(event) => hasFiles(event) && dragDepth--}
  ondragover={(event) => hasFiles(event) && event.preventDefault()}
  ondrop={handleDrop}
  onpaste={handlePaste}
/>

<input type="file" multiple hidden bind:this={input} onchange={handleChange} />
<button type="button" class="icon" aria-label="Attach files" title="Attach files" onclick={() => input?.click()}>
  <Icon icon={Paperclip} size={18} />
</button>
{#if dragDepth > 0}<div>Drop to attach</div>{/if}

<style>
  div {
    position: fixed;
    inset: 12px;
    z-index: 8;
    display: grid;
    place-content: center;
    border: 2px dashed var(--accent);
    border-radius: 16px;
    background: color-mix(in srgb, var(--accent-soft) 85%, transparent);
    color: var(--accent);
    font-size: 20px;
    pointer-events: none;
  }
</style>

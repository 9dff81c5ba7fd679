<script lang="ts" module>
  /** Returns the last segment of `path`, which may be quoted or end with a separator. */
  export const getDirectoryName = (path: string): string =>
    path
      .trim()
      .replace(/^(["'])(.*)\1$/, '$2')
      .split(/[/\\]/)
      .findLast((segment) => segment.trim())
      ?.trim()
      .slice(0, 80) ?? ''
</script>

<script lang="ts">
  import { CornerLeftUp, Folder } from 'lucide'
  import type { ActionOutput } from '../../../plugins/contracts/index.ts'
  import type { ActionError } from '../service/client.ts'
  import { act } from '../service/transport.svelte.ts'
  import Icon from './Icon.svelte'
  import { preventSubmitWhileComposing } from './keys.ts'

  type Listing = ActionOutput<'project.listDirectories'>

  const TYPING_DELAY_MS = 150

  /** An input for a path on the service's computer, above the subdirectories of that path. */
  let { value = $bindable() }: { value: string } = $props()
  let listing = $state.raw<Listing>()
  let errorMessage = $state<string>()
  let loadedPath = $state<string>()
  let listElement = $state<HTMLElement>()
  let isTyping = false

  /** If `path` does not exist, lists the directories that complete its last segment. */
  async function loadListing(path: string): Promise<Listing> {
    try {
      return await act('project.listDirectories', { directory: path })
    } catch (error) {
      const [, directory, prefix] = /^(.*[/\\])(.+)$/.exec(path) ?? []
      if ((error as ActionError).code !== 'invalid_directory' || !directory) throw error
      const completions = await act('project.listDirectories', { directory, prefix })
      if (completions.subdirectories.length === 0) throw error
      return completions
    }
  }

  async function showListing(path: string): Promise<void> {
    const result = await loadListing(path).catch((error: Error) => error)
    if (path !== value) return
    loadedPath = path
    errorMessage = result instanceof Error ? result.message : undefined
    // After an error the previous listing stays, so that the owner can choose another entry.
    if (result instanceof Error) return
    listing = result
    listElement?.scrollTo(0, 0)
  }

  $effect(() => {
    const timer = setTimeout(showListing, isTyping ? TYPING_DELAY_MS : 0, value)
    return () => clearTimeout(timer)
  })

  function selectDirectory(path: string): void {
    isTyping = false
    value = path
    // The clicked button is about to be removed, which would move the focus to the document.
    listElement?.focus()
  }
</script>

<div class="picker">
  <label class="field">
    Directory, on the computer that runs Backchannel
    <input
      required
      autocapitalize="off"
      autocomplete="off"
      spellcheck="false"
      placeholder="Choose below, or paste a path"
      bind:value
      oninput={() => (isTyping = true)}
      onkeydown={preventSubmitWhileComposing}
      {@attach (input) => {
        if (value && input !== document.activeElement) input.scrollLeft = input.scrollWidth
      }}
    />
  </label>
  <div
    class="entries"
    role="group"
    aria-label="Subdirectories"
    aria-busy={loadedPath !== value}
    tabindex="-1"
    bind:this={listElement}
  >
    {#if listing}
      {const { parent, subdirectories, isTruncated } = $derived(listing)}
      {#if parent}
        <button type="button" class="muted" onclick={() => selectDirectory(parent)}>
          <Icon icon={CornerLeftUp} /><span class="one-line">Up to {getDirectoryName(parent) || parent}</span>
        </button>
      {/if}
      {#each subdirectories as { name, path } (path)}
        <button type="button" title={path} onclick={() => selectDirectory(path)}>
          <Icon icon={Folder} /><bdi class="one-line">{name}</bdi>
        </button>
      {/each}
      {#if isTruncated}
        <p class="muted small">There are more. Type the start of a name after the path.</p>
      {:else if subdirectories.length === 0}
        <p class="muted small">No subdirectories.</p>
      {/if}
    {/if}
  </div>
  {#if errorMessage}<p class="error-message" role="status">{errorMessage}</p>{/if}
</div>

<style>
  .picker {
    display: grid;
    gap: 4px;
  }

  /* A fixed height, so that the controls below do not move during navigation. */
  .entries {
    height: 200px;
    overflow-y: auto;
    border: 1px solid var(--line);
    border-radius: 8px;
    outline: 0;
    background: var(--raised);
  }

  button {
    display: flex;
    justify-content: start;
    gap: 8px;
    width: 100%;
    font-weight: 400;
  }

  button :global(svg) {
    flex: none;
    color: var(--muted);
  }

  .entries p {
    padding: 6px 10px;
  }
</style>

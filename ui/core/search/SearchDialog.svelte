<script lang="ts">
  import { untrack } from 'svelte'
  import type { ActionOutput } from '../../../plugins/contracts/index.ts'
  import { chatList } from '../chats/list.svelte.ts'
  import PresenceDot from '../chats/PresenceDot.svelte'
  import { createAction } from '../components/action.svelte.ts'
  import SegmentedControl from '../components/SegmentedControl.svelte'
  import Dialog from '../components/Dialog.svelte'
  import type { DialogProps } from '../components/dialogs.ts'
  import { isComposing } from '../components/keys.ts'
  import { formatTimeOrDate } from '../components/time.svelte.ts'
  import { onEvent } from '../service/event-bus.ts'
  import { act } from '../service/transport.svelte.ts'
  import { service } from '../service/status.svelte.ts'
  import { getChatPath, router } from '../shell/router.svelte.ts'
  import { ROLE_LABELS } from '../transcript/export.ts'
  import { selectHit } from './selected-hit.ts'
  import Snippet from './Snippet.svelte'

  const DEBOUNCE_MS = 80

  let { chatId, close }: { chatId?: string } & DialogProps = $props()
  let scopeChatId = $state(untrack(() => chatId))
  let text = $state('')
  let results = $state.raw<ActionOutput<'search.query'>>()
  let errorMessage = $state<string>()
  let selectedIndex = $state(0)
  let loadedQueryKey: string | undefined
  let debounceTimer: ReturnType<typeof setTimeout>
  const queryKey = $derived(`${scopeChatId} ${text}`)

  const hasSearch = service.mayProvide('search@1')
  const words = $derived(text.toLowerCase().split(/\s+/).filter(Boolean))
  const hasPhrase = (title: string): boolean => title.toLowerCase().includes(words.join(' '))
  const chats = $derived(
    (scopeChatId ? [] : (chatList.chats ?? []))
      .filter(({ title, project = '' }) => words.every((word) => `${title} ${project}`.toLowerCase().includes(word)))
      .sort((a, b) => Number(hasPhrase(b.title)) - Number(hasPhrase(a.title)))
      .slice(0, words.length > 0 ? 5 : 10),
  )
  const hits = $derived(results?.hits ?? [])
  const paths = $derived([
    ...chats.map(({ id }) => getChatPath(id)),
    ...hits.map((hit) => getChatPath(hit.chatId, hit.seq)),
  ])

  chatList.loadAll()
  $effect(() =>
    onEvent('chat.deleted', (event) => {
      if (results) results = { ...results, hits: hits.filter((hit) => hit.chatId !== event.chatId) }
    }),
  )

  async function runSearch(): Promise<void> {
    const requestedQueryKey = queryKey
    clearTimeout(debounceTimer)
    try {
      const page = hasSearch && text.trim() ? await act('search.query', { text, chatId: scopeChatId }) : undefined
      if (requestedQueryKey !== queryKey) return
      loadedQueryKey = requestedQueryKey
      results = page
      errorMessage = undefined
    } catch (error) {
      errorMessage = (error as Error).message
    }
  }

  const loadEarlierHits = createAction(
    async () => {
      const previousResults = results
      // The hits on screen, and their cursor, may belong to an earlier query.
      if (loadedQueryKey !== queryKey) return
      const page = await act('search.query', { text, chatId: scopeChatId, before: previousResults?.next })
      if (results === previousResults) results = { ...page, hits: [...hits, ...page.hits] }
    },
    { hasInlineError: true },
  )

  $effect(() => {
    void queryKey
    selectedIndex = 0
    debounceTimer = setTimeout(runSearch, DEBOUNCE_MS)
    return () => clearTimeout(debounceTimer)
  })

  function openResult(index: number): void {
    const path = paths[index]
    if (!path) return
    const hit = hits[index - chats.length]
    if (hit) selectHit(hit, words)
    router.go(path)
    close()
  }

  async function openSelected(): Promise<void> {
    // The displayed hits may belong to a previous query.
    if (!chats[selectedIndex] && loadedQueryKey !== queryKey) await runSearch()
    if (chats[selectedIndex] || loadedQueryKey === queryKey) openResult(selectedIndex)
  }

  function handleKeydown(event: KeyboardEvent): void {
    const step = { ArrowDown: 1, ArrowUp: -1, Enter: 0 }[event.key]
    if (step === undefined || isComposing(event)) return
    event.preventDefault()
    if (step === 0) return void openSelected()
    selectedIndex = (selectedIndex + step + paths.length) % paths.length || 0
    document.getElementById(`search-results-${selectedIndex}`)?.scrollIntoView({ block: 'nearest' })
  }
</script>

<Dialog title="Search" {close} errorMessage={errorMessage ?? loadEarlierHits.error}>
  <div class="query">
    <input
      type="text"
      role="combobox"
      aria-label="Search for"
      aria-controls="search-results"
      aria-expanded={paths.length > 0}
      aria-activedescendant={paths.length > 0 ? `search-results-${selectedIndex}` : undefined}
      placeholder={scopeChatId ? 'Words in this chat' : hasSearch ? 'A chat, or words in any message' : 'A chat'}
      maxlength="1000"
      autocomplete="off"
      bind:value={text}
      onkeydown={handleKeydown}
    />
    {#if router.chatId && hasSearch}
      <SegmentedControl
        label="Where"
        options={[
          [undefined, 'All chats'],
          [router.chatId, 'This chat'],
        ]}
        bind:value={scopeChatId}
      />
    {/if}
  </div>
  <div id="search-results" role="listbox" aria-label="Results" hidden={paths.length === 0}>
    {#each paths as path, index (path)}
      {const chat = $derived(chats[index])}
      {const hit = $derived(hits[index - chats.length])}
      <button
        id="search-results-{index}"
        role="option"
        aria-selected={index === selectedIndex}
        tabindex="-1"
        onclick={() => openResult(index)}
      >
        {#if chat}
          <span class="line">
            <PresenceDot {chat} /><span class="one-line">{chat.title}</span><span class="muted small">
              {chat.project ?? ''}
            </span>
          </span>
        {:else if hit}
          <span class="line muted small">
            <span class="one-line">
              {scopeChatId ? '' : `${hit.chatTitle} · `}{ROLE_LABELS[hit.role as keyof typeof ROLE_LABELS]}
            </span>
            <span>{formatTimeOrDate(hit.at)}</span>
          </span>
          <Snippet {hit} />
        {/if}
      </button>
    {/each}
  </div>
  {#if results?.next}<button class="outlined" aria-busy={loadEarlierHits.isPending} onclick={loadEarlierHits}>
      Show earlier matches
    </button>{/if}
  {#if results?.isIndexing}<p class="muted small">
      Older history is still being indexed, so some matches may be missing.
    </p>{/if}
  {#if words.length > 0 && paths.length === 0 && (results || !hasSearch)}
    <p class="muted" role="status">Nothing has all of these words. Try fewer, or just the start of the last.</p>
  {/if}
</Dialog>

<style>
  .query {
    position: sticky;
    top: -2px;
    display: flex;
    flex-wrap: wrap;
    gap: 8px;
    padding: 2px 0;
    background: var(--page);
  }

  input {
    flex: 1 1 220px;
  }

  [role='option'] {
    display: grid;
    grid-template-columns: 100%;
    gap: 0;
    width: 100%;
    padding: 8px 10px;
    font-weight: 400;
    text-align: left;
  }

  [aria-selected='true'] {
    background: var(--accent-soft);
  }

  .line {
    display: flex;
    align-items: center;
    gap: 8px;
  }

  .one-line {
    flex: 1;
  }
</style>

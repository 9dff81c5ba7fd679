<script lang="ts" module>
  import { SvelteMap } from 'svelte/reactivity'

  /** By section key. Outside the component, because a phone unmounts the list while a chat is open. */
  const shownRowCounts = new SvelteMap<string, number>()
</script>

<script lang="ts">
  import { ChevronDown, ChevronRight, Plus } from 'lucide'
  import { untrack } from 'svelte'
  import Icon from '../components/Icon.svelte'
  import { readStored, writeStored } from '../components/local-storage.ts'
  import { service } from '../service/status.svelte.ts'
  import ChatRow from './ChatRow.svelte'
  import { chatList, PAGE_SIZE } from './list.svelte.ts'
  import { startNewChat } from './new-chat.ts'
  import { getSection, type Section } from './sections.ts'

  let { section, isFirst }: { section: Section; isFirst: boolean } = $props()
  const { key, heading, project } = untrack(() => section)
  let isOpen = $state(!heading || (readStored<boolean>(`section:${key}`) ?? key !== 'archived'))
  // Rows are rendered a page at a time, so that the rendering cost is independent of the chat count.
  const rowCount = $derived(shownRowCounts.get(key) ?? (project ? 8 : PAGE_SIZE))
  const listSection = untrack(() => getSection(section.chats[0]!))
  const attentionCount = $derived(
    isOpen ? 0 : section.chats.filter(({ id }) => chatList.attentionChatIds.has(id)).length,
  )

  function toggleSection(): void {
    isOpen = !isOpen
    writeStored(`section:${key}`, isOpen)
  }

  function showMoreRows(): void {
    shownRowCounts.set(key, rowCount + PAGE_SIZE)
    chatList.loadSection(listSection, rowCount)
  }
</script>

{#if heading}
  <div class="heading">
    <button class="muted" aria-expanded={isOpen} onclick={toggleSection}>
      <span class="one-line">{heading}{attentionCount ? ` (${attentionCount})` : ''}</span>
      <Icon icon={isOpen ? ChevronDown : ChevronRight} size={13} />
    </button>
    {#if project && service.mayProvide('pairing@2')}
      <button class="icon" aria-label="New chat in {project}" onclick={() => startNewChat(project)}>
        <Icon icon={Plus} size={15} />
      </button>
    {/if}
  </div>
{:else if !isFirst}
  <hr />
{/if}
{#if isOpen}
  {#each section.chats.slice(0, rowCount) as chat (chat.id)}<ChatRow {chat} />{/each}
  {#if section.chats.length > rowCount || (key === listSection && chatList.sectionsWithMore.includes(listSection))}
    <button class="more muted" onclick={showMoreRows}>Show more</button>
  {/if}
{/if}

<style>
  .heading {
    display: flex;
    margin-top: 4px;
  }

  .heading > :first-child {
    flex: 1;
    justify-content: start;
    font-size: 12px;
    font-weight: 600;
  }

  .heading span {
    flex: 0 1 auto;
  }

  hr {
    margin: 6px 12px;
    border: 0;
    border-top: 1px solid var(--line);
  }

  .more {
    width: 100%;
    font-size: 13px;
  }
</style>

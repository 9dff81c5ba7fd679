<script lang="ts">
  import { onMount } from 'svelte'
  import { SvelteMap } from 'svelte/reactivity'
  import type { ListedSession } from '../../../plugins/contracts/index.ts'
  import { createChatOpener } from '../../core/chats/new-chat.ts'
  import { createAction } from '../../core/components/action.svelte.ts'
  import Dialog from '../../core/components/Dialog.svelte'
  import type { DialogProps } from '../../core/components/dialogs.ts'
  import Spinner from '../../core/components/Spinner.svelte'
  import { formatTimeAgo } from '../../core/components/time.svelte.ts'
  import { act } from '../../core/service/transport.svelte.ts'
  import { groupSessions } from './session-groups.ts'

  const INITIAL_ROW_COUNT = 5
  const PAGE_SIZE = 25

  let { project, close }: { project?: string } & DialogProps = $props()
  let sessions = $state.raw<ListedSession[]>([])
  let query = $state('')
  let groupCount = $state(PAGE_SIZE)
  let selectedSession = $state.raw<ListedSession>()
  const agentTitles = new SvelteMap<string, string>()
  const errorsByAgent = new SvelteMap<string, string>()
  const rowCounts = new SvelteMap<string, number>()
  const groups = $derived(groupSessions(sessions, query, project))

  async function loadAgentSessions(agent: string): Promise<void> {
    try {
      const listing = await act('session.list', { agent })
      sessions = [...sessions, ...listing.sessions]
    } catch (error) {
      // A command agent has no sessions.
      if ((error as { code?: string }).code !== 'unknown_agent') errorsByAgent.set(agent, (error as Error).message)
    }
  }

  // One request for each agent, so that one whose program must start does not delay the others.
  const loadSessions = createAction(
    async () => {
      sessions = []
      errorsByAgent.clear()
      const agents = (await act('agent.list', {})).agents.filter(({ isBound }) => isBound)
      for (const { name, title } of agents) agentTitles.set(name, title)
      await Promise.all(agents.map(({ name }) => loadAgentSessions(name)))
    },
    { hasInlineError: true },
  )
  onMount(() => void loadSessions())

  const openChat = createChatOpener()
  const adoptSession = createAction(async (session: ListedSession) => {
    selectedSession = session
    const { chatId } = await act('session.adopt', { agent: session.agent, sessionId: session.sessionId })
    openChat(chatId)
  })
  const errorMessages = $derived([...errorsByAgent.values(), loadSessions.error].filter(Boolean))
</script>

<Dialog title="Continue a session" {close}>
  <input type="search" aria-label="Search sessions" placeholder="Search by title or project" bind:value={query} />
  {#each groups.slice(0, groupCount) as { name, sessions: rows } (name)}
    {const rowCount = $derived(rowCounts.get(name) ?? (groups.length === 1 ? PAGE_SIZE : INITIAL_ROW_COUNT))}
    <section aria-label={name}>
      <h3 class="muted small one-line" title={name}>{name}</h3>
      {#each rows.slice(0, rowCount) as session (`${session.agent} ${session.sessionId}`)}
        <button
          class="row"
          aria-busy={adoptSession.isPending && session === selectedSession}
          onclick={() => adoptSession(session)}
        >
          <span class="one-line">{session.title}</span>
          <span class="muted small one-line">
            {[
              agentTitles.get(session.agent),
              session.updatedAt && formatTimeAgo(session.updatedAt),
              session.chatId && 'has a chat',
            ]
              .filter(Boolean)
              .join(' · ')}
          </span>
        </button>
      {/each}
      {#if rows.length > rowCount}
        <button class="more small" onclick={() => rowCounts.set(name, rowCount + PAGE_SIZE)}>
          Show more ({rows.length - rowCount})
        </button>
      {/if}
    </section>
  {/each}
  {#if groups.length > groupCount}
    <button class="outlined" onclick={() => (groupCount += PAGE_SIZE)}>Show more projects</button>
  {/if}
  {#if loadSessions.isPending}
    <p class="muted small" role="status"><Spinner /> Looking for sessions…</p>
  {:else if groups.length === 0 && (sessions.length > 0 || errorMessages.length === 0)}
    <p class="muted" role="status">
      {sessions.length > 0
        ? 'No session matches. Try fewer words.'
        : 'No sessions were found. Start a coding agent in a terminal on this computer, or create a new chat.'}
    </p>
  {/if}
  {#each errorMessages as message, index (index)}<p class="error-message" role="alert">{message}</p>{/each}
  {#if errorMessages.length > 0}<button class="outlined" onclick={loadSessions}>Try again</button>{/if}
</Dialog>

<style>
  section {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    min-width: 0;
  }

  h3 {
    margin: 0 0 2px;
    font-weight: 600;
  }

  .row {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 0;
    min-height: 44px;
    margin-inline: -8px;
    padding: 6px 8px;
    font-weight: 400;
    text-align: start;
  }

  .more {
    justify-self: start;
    margin-left: -8px;
    padding-inline: 8px;
    color: var(--accent);
  }
</style>

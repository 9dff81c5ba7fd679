<script lang="ts">
  import type { Connection } from '../../../plugins/contracts/index.ts'
  import CopyableText from '../../core/components/CopyableText.svelte'
  import { formatTimeAgo } from '../../core/components/time.svelte.ts'
  import { act } from '../../core/service/transport.svelte.ts'
  import { onEvent } from '../../core/service/event-bus.ts'
  import { service } from '../../core/service/status.svelte.ts'

  /** Throttles reloads, because an active agent emits `chat.summaryChanged` many times per second. */
  const RELOAD_THROTTLE_MS = 1000

  let connections = $state.raw<Connection[]>([])
  let errorMessage = $state<string>()
  let selectedIndex = $state(0)

  async function loadConnections(): Promise<void> {
    try {
      connections = (await act('connection.list', {})).connections
      errorMessage = undefined
    } catch (error) {
      errorMessage = (error as Error).message
    }
  }

  $effect(() => void (service.status && loadConnections()))
  $effect(() => {
    let timer: number | undefined
    const unsubscribe = onEvent('chat.summaryChanged', () => {
      timer ??= window.setTimeout(() => {
        timer = undefined
        void loadConnections()
      }, RELOAD_THROTTLE_MS)
    })
    return () => {
      unsubscribe()
      clearTimeout(timer)
    }
  })
</script>

<section aria-label="Connections">
  {#if errorMessage}<p class="error-message" role="alert">{errorMessage}</p>{/if}
  <div class="clients" role="group" aria-label="Agent">
    {#each connections as { title, lastCalledAt }, index (title)}
      <button class="outlined" aria-pressed={index === selectedIndex} onclick={() => (selectedIndex = index)}>
        {title}
        <span class="muted">{lastCalledAt ? `Called ${formatTimeAgo(lastCalledAt)}` : 'No call yet'}</span>
      </button>
    {/each}
  </div>
  <ol>
    {#each connections[selectedIndex]?.steps ?? [] as { text, paste } (text)}
      <li>
        {text}
        {#if paste}<CopyableText text={paste} />{/if}
      </li>
    {/each}
  </ol>
</section>

<style>
  section {
    margin-bottom: 20px;
  }

  .clients {
    display: grid;
    grid-template-columns: repeat(auto-fit, minmax(108px, 1fr));
    gap: 6px;
    margin-bottom: 20px;
  }

  button {
    flex-direction: column;
    gap: 0;
    height: auto;
    padding: 7px 4px;
  }

  span {
    font-size: 12px;
    font-weight: normal;
  }

  [aria-pressed='true'] {
    border-color: var(--accent);
    background: var(--accent-soft);
    color: var(--accent);
  }

  ol {
    display: grid;
    gap: 16px;
    padding-left: 22px;
    overflow-wrap: anywhere;
  }
</style>

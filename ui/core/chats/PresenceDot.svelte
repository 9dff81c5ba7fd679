<script lang="ts">
  import type { ChatSummary } from '../../../plugins/contracts/index.ts'
  import Spinner from '../components/Spinner.svelte'

  let { chat }: { chat: ChatSummary } = $props()

  function getAppearance({ status, wake, presence }: ChatSummary): string {
    if (wake && wake !== 'ready') return wake
    return status === 'not_listening' && presence === 'online' ? 'not-listening' : presence
  }
  const LABELS: Record<string, string> = {
    attention: 'needs attention',
    deferred: 'waiting to resume',
    'not-listening': 'not listening',
  }
  const appearance = $derived(getAppearance(chat))
</script>

<span
  class={[appearance, { busy: chat.status === 'working' }]}
  role="img"
  aria-label={LABELS[appearance] ?? appearance}
>
  {#if appearance === 'waking' || appearance === 'retrying'}<Spinner size={10} />{/if}
</span>

<style>
  span {
    display: grid;
    place-content: center;
    flex: none;
    width: 8px;
    height: 8px;
    border-radius: 50%;
  }

  .online {
    background: var(--good);
  }

  .online.busy {
    box-shadow: 0 0 0 3px color-mix(in srgb, var(--good) 25%, transparent);
  }

  .away {
    background: #e0a020;
  }

  .waking {
    color: var(--accent);
  }

  .retrying {
    color: var(--bad);
  }

  .deferred {
    border: 1.5px solid var(--accent);
  }

  .attention {
    border-radius: 1px;
    background: var(--warn);
    rotate: 45deg;
  }

  .offline,
  .not-listening,
  .asleep {
    border: 1.5px solid var(--muted);
  }
</style>

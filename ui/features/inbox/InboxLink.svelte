<script lang="ts">
  import { Inbox } from 'lucide'
  import { onDestroy } from 'svelte'
  import type { InboxCounts } from '../../../plugins/contracts/index.ts'
  import Icon from '../../core/components/Icon.svelte'
  import { syncSnapshot } from '../../core/service/snapshot-sync.ts'
  import { act } from '../../core/service/transport.svelte.ts'
  import { router } from '../../core/shell/router.svelte.ts'

  let counts = $state.raw<InboxCounts>()
  const setCounts = (nextCounts: InboxCounts): void => void (counts = nextCounts)
  const sync = syncSnapshot({
    event: 'inbox.changed',
    topic: 'inbox',
    load: () => act('inbox.getCounts', {}),
    onSnapshot: setCounts,
    onEvent: setCounts,
  })
  onDestroy(() => sync.stop())
  // Preloaded, so that opening the inbox takes one request. `SlotOutlet` reports a failure.
  void sync.loaded.then(() => import('./InboxScreen.svelte')).catch(() => {})
</script>

<a class="button" href="/" aria-current={['/', '/inbox'].includes(router.path) ? 'page' : undefined}>
  <Icon icon={Inbox} />
  <span class="name">Inbox</span>
  {#if counts?.unseenCount}<span class="muted small">{counts.unseenCount} finished</span>{/if}
  {#if counts?.needsOwnerCount}
    <span class="count">{counts.needsOwnerCount}<span class="visually-hidden">&nbsp;to answer</span></span>
  {/if}
</a>

<style>
  a {
    position: relative;
  }

  a[aria-current] {
    background: var(--accent-soft);
  }

  .name {
    flex: 1;
  }

  .count {
    padding: 1px 8px;
    border-radius: 10px;
    background: var(--warn-soft);
    color: var(--warn);
    font-size: 12px;
    font-weight: 600;
  }
</style>

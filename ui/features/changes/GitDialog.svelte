<script lang="ts">
  import { onMount, untrack, type Snippet } from 'svelte'
  import { createAction } from '../../core/components/action.svelte.ts'
  import Dialog from '../../core/components/Dialog.svelte'
  import { dismissToast, showToast } from '../../core/components/toasts.svelte.ts'
  import type { ActionError } from '../../core/service/client.ts'
  import type { ChangeSet } from './change-set.svelte.ts'

  interface Props {
    title: string
    confirmLabel: string
    changes: ChangeSet
    close: () => void
    /** Runs the action at the revision that the owner saw. Resolves with a sentence for the toast, or `undefined` to stay open. */
    run: (target: { chatId: string; expectedRevision: string }) => Promise<string | undefined>
    isDisabled?: boolean
    isDangerous?: boolean
    children: Snippet
  }

  /** Confirms one Git action, and handles a stale revision. */
  let { title, confirmLabel, changes, close, run, isDisabled, isDangerous, children }: Props = $props()
  const target = untrack(() => ({ chatId: changes.chatId, expectedRevision: changes.list!.revision }))
  let isRefusedAsStale = $state(false)
  let error = $state.raw<ActionError>()

  // The previous action's toast would cover the title.
  onMount(dismissToast)

  function closeAndReload(): void {
    void changes.load()
    close()
  }

  function closeAndShowLatest(): void {
    void changes.showLatest()
    close()
  }

  const confirmAction = createAction(async () => {
    error = undefined
    try {
      const confirmation = await run(target)
      if (!confirmation) return
      showToast(confirmation)
      closeAndReload()
    } catch (thrown) {
      if ((thrown as ActionError).code === 'stale_revision') isRefusedAsStale = true
      else error = thrown as ActionError
    }
  })
  // The action itself changes the revision, and that event may precede the response.
  const isStale = $derived(isRefusedAsStale || (changes.isStale && !confirmAction.isPending))
</script>

<Dialog {title} {close} isSticky>
  {@render children()}
  {#if error}
    <p class="error-message" role="alert" {@attach (element) => element.scrollIntoView({ block: 'nearest' })}>
      {error.code === 'unreachable'
        ? 'Backchannel has not answered. Git or a hook may still be running, so check the result before you try again.'
        : error.message}
    </p>
  {/if}
  {#if isStale}<p class="stale" role="alert">Files changed after you looked. Check them first.</p>{/if}
  {#snippet buttons()}
    <button onclick={close}>Cancel</button>
    {#if isStale}
      <button class="primary" onclick={closeAndShowLatest}>Show the changes</button>
    {:else}
      <button
        class={['primary', { dangerous: isDangerous }]}
        disabled={isDisabled}
        aria-busy={confirmAction.isPending}
        onclick={confirmAction}
      >
        {confirmLabel}
      </button>
    {/if}
  {/snippet}
</Dialog>

<style>
  .error-message {
    white-space: pre-wrap;
  }

  .stale {
    color: var(--warn);
  }

  .primary.dangerous {
    background: #c22a2a;
  }
</style>

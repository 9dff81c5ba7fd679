<script lang="ts">
  import { untrack } from 'svelte'
  import type { ActionOutput, ChatForm } from '../../../plugins/contracts/index.ts'
  import { createAction } from '../../core/components/action.svelte.ts'
  import { act } from '../../core/service/transport.svelte.ts'
  import Checkbox from './Checkbox.svelte'

  let { chatForm }: { chatForm: ChatForm } = $props()
  const { project, directory, setOption } = untrack(() => chatForm)
  let offer = $state.raw<ActionOutput<'worktree.getOffer'>>()
  let isChecked = $state(false)

  const loadOffer = createAction(
    async () => {
      if (!project && !directory) return
      offer = await act('worktree.getOffer', { project, directory })
      isChecked = offer.isAvailable && offer.isPreselected
    },
    { hasInlineError: true },
  )
  void loadOffer()

  // `false` is sent too, because the service remembers the choice for the project.
  $effect(() => void (offer?.isAvailable && setOption('worktree', isChecked)))
</script>

{#if offer?.isAvailable || offer?.reason}
  <div>
    <Checkbox bind:checked={isChecked} disabled={!offer.isAvailable}>Work in a separate branch</Checkbox>
    <p class="muted small">
      {#if !offer.isAvailable}
        {offer.reason}
      {:else}
        {#if offer.busyChat}<span class={{ warning: !isChecked }}>
            “{offer.busyChat.title}” is working in this directory.
          </span>{/if}
        {#if isChecked}
          The agent gets its own checkout of {offer.baseBranch}, without your uncommitted changes.
        {:else}
          The agent edits the project's files directly.
        {/if}
      {/if}
    </p>
  </div>
{:else if loadOffer.error && project}
  <p class="muted small">A separate branch is not available: {loadOffer.error}</p>
{/if}

<style>
  p {
    overflow-wrap: anywhere;
  }

  .warning {
    color: var(--warn);
  }
</style>

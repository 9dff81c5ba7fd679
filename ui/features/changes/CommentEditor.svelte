<script lang="ts">
  import type { ReviewComment } from '../../../plugins/contracts/index.ts'
  import { createAction } from '../../core/components/action.svelte.ts'
  import AutosizeTextarea from '../../core/components/AutosizeTextarea.svelte'
  import { isComposing, isSubmitKey } from '../../core/components/keys.ts'
  import { formatLineRange } from './format.ts'
  import type { Review } from './review.svelte.ts'

  /** The `maxLength` of `ReviewComment.text`. */
  const MAX_COMMENT_CHARACTERS = 10_000

  let { review, draft, hint }: { review: Review; draft: ReviewComment; hint?: string } = $props()
  let textarea = $state<HTMLTextAreaElement>()
  const lineRange = $derived(formatLineRange(draft))

  const saveDraft = createAction(
    async () => {
      if (draft.text.length > MAX_COMMENT_CHARACTERS)
        throw new Error(`A comment can have at most ${MAX_COMMENT_CHARACTERS.toLocaleString('en')} characters.`)
      await review.saveDraft()
    },
    { hasInlineError: true },
  )

  function onkeydown(event: KeyboardEvent): void {
    const isEscape = event.key === 'Escape' && !isComposing(event)
    if (!isEscape && !isSubmitKey(event)) return
    // Escape would also close the screen. It saves, so that no key discards text.
    event.preventDefault()
    void saveDraft()
  }

  // On a touch screen, the keyboard would cover the lines that are still to be selected.
  $effect(() => {
    if (lineRange && matchMedia('(hover: hover)').matches) textarea?.focus()
  })
</script>

<section aria-label="Comment editor">
  <div class="input">
    <AutosizeTextarea
      label="Comment"
      placeholder="Comment on {lineRange}"
      bind:value={() => draft.text, (text) => (review.draft = { ...draft, text })}
      bind:element={textarea}
      {onkeydown}
    />
  </div>
  {#if saveDraft.error}<p class="error-message" role="alert">{saveDraft.error}</p>{/if}
  <div class="buttons">
    <span class="muted small">{draft.text ? `On ${lineRange}` : hint}</span>
    <button onclick={() => (review.draft = undefined)}>Cancel</button>
    <button class="primary" disabled={!draft.text.trim()} aria-busy={saveDraft.isPending} onclick={saveDraft}>
      Save
    </button>
  </div>
</section>

<style>
  section {
    display: grid;
    gap: 8px;
  }

  .input {
    display: flex;
    border: 1px solid var(--line);
    border-radius: 12px;
    background: var(--raised);
  }

  .input:focus-within {
    border-color: var(--accent);
  }

  .buttons {
    display: flex;
    align-items: center;
    gap: 8px;
  }

  span {
    flex: 1;
  }

  .primary {
    padding-inline: 16px;
  }
</style>

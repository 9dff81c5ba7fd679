<script lang="ts">
  import { untrack } from 'svelte'
  import type { Goal } from '../../../plugins/contracts/index.ts'
  import type { OpenChat } from '../../core/chat/open-chat.svelte.ts'
  import { createAction } from '../../core/components/action.svelte.ts'
  import Dialog from '../../core/components/Dialog.svelte'
  import type { DialogProps } from '../../core/components/dialogs.ts'
  import { readStored, writeStored } from '../../core/components/local-storage.ts'
  import { act } from '../../core/service/transport.svelte.ts'
  import GoalFieldset from './GoalFieldset.svelte'
  import { describeConflict, getFields, getGoalBase, getOptions, haveEqualFields, rebaseFields } from './goal-form.ts'
  import type { GoalDraft } from './goal-form.ts'

  let props: { chat: OpenChat; goal: Goal } & DialogProps = $props()
  const { chat, goal, close } = untrack(() => ({ ...props }))
  const draftKey = `goal-draft:${chat.id}`
  const initialBase = getGoalBase(goal)

  function loadDraft(): GoalDraft | undefined {
    const stored = readStored<GoalDraft | string>(draftKey)
    return typeof stored === 'string' ? { fields: { ...getFields(initialBase), markdown: stored } } : stored
  }

  const draft = loadDraft()
  /** A draft is restored automatically only if its base matches the current goal. Otherwise the owner is prompted. */
  const isDraftCurrent = !!draft?.base && haveEqualFields(draft.base, initialBase)
  let draftState = $state<'restored' | 'offered' | undefined>(draft && (isDraftCurrent ? 'restored' : 'offered'))
  let base = $state.raw(initialBase)
  let fields = $state(getFields(isDraftCurrent ? draft.fields : initialBase))

  let editedOptions = $state({ ...(isDraftCurrent ? draft.options : undefined) })

  function storeDraft(): void {
    writeStored(
      draftKey,
      haveEqualFields(fields, base) ? undefined : ({ fields, base, options: editedOptions } satisfies GoalDraft),
    )
  }

  function useDraft(): void {
    fields = getFields(draft!.fields)
    editedOptions = { ...draft!.options }
    draftState = 'restored'
    storeDraft()
  }

  function discardDraft(): void {
    if (draftState === 'restored') {
      fields = getFields(base)
      editedOptions = {}
    }
    draftState = undefined
    storeDraft()
  }

  function closeWithoutDraft(): void {
    writeStored(draftKey, undefined)
    close()
  }

  /** Returns the stored goal if it is still `base`. Otherwise rebases the fields and throws the conflict. */
  async function checkForConflict(): Promise<Goal> {
    const latest = (await act('chat.view', { chatId: chat.id })).details.goal
    if (!latest) throw new Error("This chat's goal is not available. Your edit is kept as a draft.")
    const conflict = describeConflict(base, latest)
    if (!conflict) return latest
    const latestBase = getGoalBase(latest)
    fields = rebaseFields(fields, base, latestBase)
    base = latestBase
    storeDraft()
    throw new Error(conflict)
  }

  async function saveGoal(shouldRun: boolean): Promise<void> {
    const { markdown, turnBudget, timeBudgetMinutes } = fields
    const expectedStopCount = chat.summary?.stopCount
    const latest = await checkForConflict()
    // If the goal has ended meanwhile, saving creates one, which must get the options that the form shows.
    const shownOptions = !initialBase.isNew && base.isNew ? getOptions(goal) : undefined
    const saved = await act('goal.set', {
      ...shownOptions,
      ...editedOptions,
      chatId: chat.id,
      expectedRevision: latest.revision,
      expectedBudgets: { turnBudget: latest.turnBudget, timeBudgetMinutes: latest.timeBudgetMinutes ?? null },
      markdown,
      turnBudget: turnBudget ?? undefined,
      timeBudgetMinutes,
    })
    try {
      if (shouldRun) await act('goal.run', { chatId: chat.id, expectedRevision: saved.revision, expectedStopCount })
    } catch (error) {
      base = getGoalBase(saved)
      storeDraft()
      throw new Error(`The goal is saved, but did not start. ${(error as Error).message}`, { cause: error })
    }
    closeWithoutDraft()
  }

  const save = createAction(saveGoal, { hasInlineError: true })
  const isEmpty = $derived(!fields.markdown.trim())
</script>

<Dialog title={base.isNew ? 'Set a goal' : 'Edit the goal'} {close} errorMessage={save.error} isSticky>
  {#if draftState}
    <div class="draft small" role="status">
      {#if draftState === 'restored'}
        <span>This is your unsaved draft.</span>
      {:else}
        <span>Unsaved draft from before the goal changed: “{draft?.fields.markdown.slice(0, 80)}”</span>
        <button class="outlined" onclick={useDraft}>Use draft</button>
      {/if}
      <button class="outlined" onclick={discardDraft}>Discard draft</button>
    </div>
  {/if}
  <GoalFieldset
    {chat}
    bind:fields
    bind:editedOptions
    savedOptions={initialBase.isNew ? undefined : goal}
    oninput={storeDraft}
  />
  <p class="muted small">
    The agent cannot complete its turn while the goal runs. Queued messages stay private until it is completed or
    cleared.
  </p>
  {#snippet buttons()}
    <button onclick={closeWithoutDraft}>Cancel</button>
    <button class={base.isNew ? 'outlined' : 'primary'} disabled={isEmpty} onclick={() => save(false)}>Save</button>
    {#if base.isNew}<button class="primary" disabled={isEmpty} onclick={() => save(true)}>Save and run</button>{/if}
  {/snippet}
</Dialog>

<style>
  .draft {
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    justify-content: end;
    gap: 6px;
    padding: 6px 6px 6px 12px;
    border-radius: 12px;
    background: var(--accent-soft);
  }

  .draft span {
    flex: 1 1 240px;
    overflow-wrap: anywhere;
  }
</style>

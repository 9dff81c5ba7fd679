<script lang="ts">
  import { untrack } from 'svelte'
  import type { GoalDefinition, QueuedMessage } from '../../../plugins/contracts/index.ts'
  import type { OpenChat } from '../../core/chat/open-chat.svelte.ts'
  import { createAction } from '../../core/components/action.svelte.ts'
  import Dialog from '../../core/components/Dialog.svelte'
  import type { DialogProps } from '../../core/components/dialogs.ts'
  import { generateId } from '../../core/composer/outbox.svelte.ts'
  import { act } from '../../core/service/transport.svelte.ts'
  import GoalFieldset from './GoalFieldset.svelte'
  import type { GoalFields } from './goal-form.ts'

  /** Without `entry`, saving queues a new goal. */
  let props: { chat: OpenChat; entry?: QueuedMessage } & DialogProps = $props()
  const { chat, entry, close } = untrack(() => ({ ...props }))
  const saved = entry?.data as Omit<GoalDefinition, 'markdown'> | undefined
  const id = entry?.id ?? generateId()
  const initialBudgets = saved ?? chat.details.goal

  let fields = $state<GoalFields>({
    markdown: entry?.text ?? '',
    turnBudget: initialBudgets?.turnBudget ?? null,
    timeBudgetMinutes: initialBudgets?.timeBudgetMinutes ?? null,
  })
  let editedOptions = $state<Record<string, unknown>>({})

  async function saveGoal(): Promise<void> {
    const input = { ...editedOptions, ...fields, turnBudget: fields.turnBudget ?? undefined, chatId: chat.id, id }
    if (entry) await act('goal.editQueued', { ...input, expectedRevision: entry.revision })
    else await act('goal.enqueue', input)
    close()
  }

  const save = createAction(saveGoal, { hasInlineError: true })
</script>

<Dialog title={entry ? 'Edit the queued goal' : 'Queue a goal'} {close} errorMessage={save.error} isSticky>
  <GoalFieldset {chat} bind:fields bind:editedOptions savedOptions={saved?.options} />
  <p class="muted small">It stays private and editable until everything before it is done, and then starts.</p>
  {#snippet buttons()}
    <button onclick={close}>Cancel</button>
    <button class="primary" disabled={!fields.markdown.trim()} onclick={save}>{entry ? 'Save' : 'Queue'}</button>
  {/snippet}
</Dialog>

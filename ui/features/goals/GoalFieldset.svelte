<script lang="ts">
  import type { Goal, GoalForm } from '../../../plugins/contracts/index.ts'
  import type { OpenChat } from '../../core/chat/open-chat.svelte.ts'
  import SlotOutlet from '../../core/slots/SlotOutlet.svelte'
  import type { GoalFields } from './goal-form.ts'

  interface Props {
    chat: OpenChat
    fields: GoalFields
    /** The options that have been set in this form. */
    editedOptions: Record<string, unknown>
    /** The stored options. Undefined for a new goal. */
    savedOptions: Partial<Goal> | undefined
    oninput?: () => void
  }

  let { chat, fields = $bindable(), editedOptions = $bindable(), savedOptions, oninput }: Props = $props()

  const goalForm: GoalForm = {
    get isNew() {
      return !savedOptions
    },
    getOption: (name) =>
      (name in editedOptions ? editedOptions[name] : savedOptions?.[name as keyof Goal]) ?? undefined,
    setOption(name, value) {
      editedOptions[name] = value
      oninput?.()
    },
  }
</script>

<label class="field">
  Objective
  <textarea
    rows="6"
    placeholder="What should be true at the end, and how the agent can check it."
    bind:value={fields.markdown}
    {oninput}></textarea>
</label>
<div class="budgets" {oninput}>
  <label class="field">
    Pause after turns <input type="number" min="1" placeholder="Default" bind:value={fields.turnBudget} />
  </label>
  <label class="field">
    Pause after minutes <input type="number" min="1" placeholder="No limit" bind:value={fields.timeBudgetMinutes} />
  </label>
  <SlotOutlet name="goalBudgets" {chat} {goalForm} />
</div>
<SlotOutlet name="goalEditor" {chat} {goalForm} />

<style>
  textarea {
    resize: vertical;
  }

  .budgets {
    display: flex;
    flex-wrap: wrap;
    gap: 12px;
  }

  .budgets > :global(.field) {
    flex: 1 1 140px;
    grid-template-columns: minmax(0, 1fr);
  }
</style>

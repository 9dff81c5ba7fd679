<script lang="ts">
  import { Circle, CircleDot, Square, SquareCheck } from 'lucide'
  import type { AgentQuestion } from '../../../plugins/contracts/index.ts'
  import Icon from '../../core/components/Icon.svelte'
  import { isComposing } from '../../core/components/keys.ts'
  import type { InputGuard } from './input-guard.svelte.ts'
  import { escapeText } from './invisible-characters.ts'

  interface Props {
    question: AgentQuestion
    guard: InputGuard
    isDisabled: boolean
    /** An option submits the card at once. */
    isImmediate: boolean
    onchange: (answers: string[]) => void
    onsubmit: () => void
  }

  let { question, guard, isDisabled, isImmediate, onchange, onsubmit }: Props = $props()
  let selectedLabels = $state.raw<string[]>([])
  let typedText = $state('')
  const icons = $derived(question.allowsMultiple ? [Square, SquareCheck] : [Circle, CircleDot])
  const inputLabel = $derived(question.options.length > 0 ? 'Another answer' : 'Your answer')

  const reportAnswers = (): void => onchange(typedText.trim() ? [...selectedLabels, typedText.trim()] : selectedLabels)

  function selectOption(label: string): void {
    if (question.allowsMultiple) {
      selectedLabels = [...new Set(selectedLabels).symmetricDifference(new Set([label]))]
    } else {
      selectedLabels = [label]
      typedText = ''
    }
    reportAnswers()
    if (isImmediate) onsubmit()
  }

  function setTypedText(text: string): void {
    typedText = text
    if (!question.allowsMultiple) selectedLabels = []
    reportAnswers()
  }
</script>

<fieldset>
  <legend dir="auto">
    {escapeText(question.text)}
    {#if question.allowsMultiple}<span class="muted small">Select all that apply.</span>{/if}
  </legend>
  {#each question.options as { label, description }, index (index)}
    {const isSelected = $derived(selectedLabels.includes(label))}
    <button
      class="outlined"
      aria-pressed={isImmediate ? undefined : isSelected}
      disabled={isDisabled}
      data-repeatable={isImmediate ? undefined : ''}
      onclick={guard.guardClick(() => selectOption(label))}
    >
      {#if !isImmediate}<Icon icon={icons[Number(isSelected)]!} />{/if}
      <span dir="auto">
        {escapeText(label)}
        {#if description}<span class="description muted small">{escapeText(description)}</span>{/if}
      </span>
    </button>
  {/each}
  <input
    dir="auto"
    maxlength="10000"
    aria-label={inputLabel}
    placeholder={inputLabel}
    bind:value={() => typedText, setTypedText}
    onkeydown={(event) => event.key === 'Enter' && !isComposing(event) && onsubmit()}
  />
</fieldset>

<style>
  fieldset {
    display: grid;
    gap: 6px;
    padding: 0;
    border: 0;
  }

  legend {
    padding: 0 0 6px;
    font-weight: 500;
    white-space: pre-wrap;
  }

  button {
    justify-content: start;
    gap: 8px;
    padding-block: 4px;
    text-align: start;
  }

  button[aria-pressed='true'] {
    border-color: var(--accent);
    background: var(--accent-soft);
  }

  .description {
    display: block;
    font-weight: 400;
  }

  input {
    min-height: var(--target);
  }
</style>

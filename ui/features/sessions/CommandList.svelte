<script lang="ts">
  import { on } from 'svelte/events'
  import type { SlashCommand } from '../../../plugins/contracts/index.ts'
  import { isComposing } from '../../core/components/keys.ts'

  interface Props {
    /** Not empty. */
    commands: SlashCommand[]
    /** Keeps the focus, and receives the keys that operate the list. */
    textarea: HTMLTextAreaElement
    onselect: (command: SlashCommand) => void
    ondismiss: () => void
  }

  let { commands, textarea, onselect, ondismiss }: Props = $props()
  const listId = $props.id()
  const names = $derived(commands.map(({ name }) => name).join(' '))
  // Reset when the matches change, and not on every update of the chat's details.
  let activeIndex = $derived.by(() => (void names, 0))

  function handleKeyDown(event: KeyboardEvent): void {
    const { key, shiftKey, altKey, ctrlKey, metaKey } = event
    if (isComposing(event) || shiftKey || altKey || ctrlKey || metaKey) return
    const command = commands[activeIndex]!
    const step = { ArrowDown: 1, ArrowUp: -1 }[key]
    // Return sends a command that is already complete.
    const isCompletionKey = key === 'Tab' || (key === 'Enter' && textarea.value !== `/${command.name}`)
    if (step) activeIndex = (activeIndex + step + commands.length) % commands.length
    else if (key === 'Escape') ondismiss()
    else if (isCompletionKey) onselect(command)
    else return
    event.preventDefault()
    event.stopPropagation()
  }

  $effect(() => on(textarea, 'keydown', handleKeyDown, { capture: true }))
  $effect(() => {
    const element = textarea
    const optionId = `${listId}-${activeIndex}`
    element.setAttribute('aria-controls', listId)
    element.setAttribute('aria-activedescendant', optionId)
    document.getElementById(optionId)?.scrollIntoView({ block: 'nearest' })
    return () => {
      element.removeAttribute('aria-controls')
      element.removeAttribute('aria-activedescendant')
    }
  })
</script>

<!-- Cancelling `mousedown` keeps the focus in `textarea`, and so keeps the on-screen keyboard open. -->
<div id={listId} role="listbox" aria-label="Commands" tabindex="-1" onmousedown={(event) => event.preventDefault()}>
  {#each commands as command, index (index)}
    <button
      id="{listId}-{index}"
      role="option"
      tabindex="-1"
      aria-selected={index === activeIndex}
      onclick={() => onselect(command)}
    >
      <span class="name one-line">/{command.name} <span class="muted">{command.argumentHint}</span></span>
      <span class="description muted small one-line">{command.description}</span>
    </button>
  {/each}
</div>

<style>
  div {
    flex: none;
    max-height: min(240px, 30dvh);
    padding: 4px;
    overflow-y: auto;
    border: 1px solid var(--line);
    border-radius: 12px;
    background: var(--raised);
  }

  button {
    display: flex;
    justify-content: start;
    gap: 10px;
    width: 100%;
    font-weight: 400;
    text-align: start;
  }

  [aria-selected='true'] {
    background: var(--accent-soft);
  }

  .name {
    flex: none;
    max-width: 60%;
    font: 13px var(--mono);
  }

  .description {
    flex: 1;
  }
</style>

<script lang="ts">
  import { onDestroy, untrack } from 'svelte'
  import type { Setting } from '../../../plugins/contracts/index.ts'
  import { createAction } from '../components/action.svelte.ts'
  import { isComposing } from '../components/keys.ts'
  import { act } from '../service/transport.svelte.ts'
  import { service } from '../service/status.svelte.ts'
  import {
    discardDraft,
    editDraft,
    formatSaveError,
    getDraft,
    saveDraft,
    saveDraftInBackground,
  } from './drafts.svelte.ts'
  import SecretItems from './SecretItems.svelte'
  import { settingsStore } from './store.svelte.ts'
  import { isNullable, getFieldKind, formatFieldValue, type Schema } from './values.ts'

  let { setting }: { setting: Setting } = $props()
  const id = $props.id()
  const key = untrack(() => setting.key)
  const schema = $derived(setting.schema as Schema)
  const kind = $derived(getFieldKind(schema))
  const savedText = $derived(formatFieldValue(setting.value, schema))
  const draft = $derived(getDraft(key))
  const text = $derived(draft?.text ?? savedText)
  let valueError = $state<string>()
  const error = $derived(draft?.error ?? valueError)
  let isSaved = $state(false)

  const example = $derived((schema.items ?? schema).examples?.[0] as string | undefined)
  const placeholder = $derived.by(() => {
    if (setting.items?.length) return 'Add another'
    if (setting.isSecret && setting.isChanged) return 'Set, and hidden. Type to replace it.'
    return example ?? (isNullable(schema) ? 'None' : '')
  })

  /** For the controls that have no draft: the switch and Reset. */
  const saveValue = createAction(async (value: unknown) => {
    discardDraft(key)
    valueError = undefined
    try {
      await settingsStore.update(() => act('settings.set', { key, value }))
      isSaved = true
    } catch (thrown) {
      valueError = formatSaveError(key, thrown as Error)
      if (isDestroyed) throw thrown
    }
  })

  async function commitDraft(): Promise<void> {
    if (!draft) return
    const isChanged = draft.text.trim() !== savedText
    isSaved = (await saveDraft(key)) && isChanged
  }

  function handleInput({ currentTarget }: { currentTarget: { value: string } }): void {
    editDraft(setting, currentTarget.value)
    valueError = undefined
    isSaved = false
  }

  function handleChoice(event: { currentTarget: { value: string } }): void {
    handleInput(event)
    void commitDraft()
  }

  function handleBlur({ target }: FocusEvent): void {
    // Switching windows, as to copy a token, must not store half a secret that cannot be edited afterwards.
    const isWindowBlur = document.activeElement === target
    if (isWindowBlur && setting.isSecret) return
    // Deferred: removing a focused field blurs it during rendering, when state must not change.
    queueMicrotask(() => {
      if (!isDestroyed) void commitDraft()
    })
  }

  function handleKeyDown(event: KeyboardEvent): void {
    if (event.key !== 'Enter' || isComposing(event)) return
    event.preventDefault()
    void commitDraft()
  }

  async function handleToggle({ currentTarget: checkbox }: { currentTarget: HTMLInputElement }): Promise<void> {
    await saveValue(checkbox.checked)
    checkbox.checked = setting.value === true
  }

  let isDestroyed = false
  onDestroy(() => {
    isDestroyed = true
    queueMicrotask(() => saveDraftInBackground(key))
  })
</script>

<div class={['setting', kind]}>
  <div class="description">
    <label for={id}>{schema.title ?? setting.key}</label>
    <p id="{id}-description" class="muted small">{schema.description ?? ''} <code>{setting.key}</code></p>
  </div>
  {#if setting.isFileOnly}
    <output {id} class="muted small">In the config file only</output>
  {:else if kind === 'switch'}
    <input {id} type="checkbox" role="switch" checked={setting.value === true} onchange={handleToggle} />
  {:else if kind === 'choice'}
    <select {id} value={text} onchange={handleChoice}>
      {#each (schema.anyOf ?? [schema]).flatMap((variant) => variant.enum ?? []) as choice (choice)}<option>
          {choice}
        </option>{/each}
    </select>
  {:else if kind === 'lines' || kind === 'json'}
    {#if setting.items}<SecretItems {key} items={setting.items} />{/if}
    <textarea
      {id}
      rows={setting.items ? 1 : 2}
      spellcheck="false"
      autocapitalize="off"
      aria-describedby="{id}-description"
      aria-invalid={!!error}
      {placeholder}
      value={text}
      oninput={handleInput}
      onblur={handleBlur}
      onkeydown={setting.items && handleKeyDown}></textarea>
  {:else}
    <input
      {id}
      inputmode={kind === 'number' ? 'decimal' : undefined}
      autocomplete="off"
      autocapitalize="off"
      aria-describedby="{id}-description"
      aria-invalid={!!error}
      {placeholder}
      value={text}
      oninput={handleInput}
      onblur={handleBlur}
      onkeydown={handleKeyDown}
    />
  {/if}
  <div class="state small" role="status">
    {#if error}
      <span class="error-message">{error}</span>
    {:else if service.status?.pendingRestart.includes(setting.key)}
      <span class="pending">Saved. It applies when Backchannel next starts.</span>
    {:else if isSaved}
      <span class="saved">Saved</span>
    {:else if setting.items && draft}
      <span class="muted">Press Return, or leave the field, to add it.</span>
    {:else if kind === 'lines' && draft}
      <span class="muted">One on each line. It is saved when you leave the field.</span>
    {/if}
    {#if setting.isChanged && !setting.isFileOnly && !setting.items && kind !== 'switch'}
      <button class="muted" onclick={() => saveValue(undefined)}>
        {setting.isSecret ? 'Remove' : 'Reset'}
      </button>
    {/if}
  </div>
</div>

<style>
  .setting {
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    gap: 0 16px;
    padding: 12px 0;
    border-top: 1px solid var(--line);
  }

  .description {
    flex: 1 1 180px;
  }

  label {
    font-weight: 500;
  }

  code {
    font: 11px var(--mono);
    overflow-wrap: anywhere;
  }

  select,
  .number input {
    width: 110px;
    min-height: var(--target);
  }

  textarea,
  .text input {
    width: 100%;
    margin-top: 8px;
    resize: vertical;
  }

  [aria-invalid='true'] {
    border-color: var(--bad);
  }

  [type='checkbox'] {
    width: 44px;
    height: 26px;
    padding: 0;
    border: 0;
    border-radius: 13px;
    background: radial-gradient(circle closest-side, #fff 74%, transparent 80%) 0 / 26px no-repeat #858c99;
    appearance: none;
    cursor: pointer;
    transition: background-position 0.12s;
  }

  [type='checkbox']:checked {
    background-color: var(--accent-fill);
    background-position: 100%;
  }

  .state {
    display: flex;
    align-items: center;
    width: 100%;
  }

  .state button {
    margin-left: auto;
    font-size: 13px;
  }

  .saved {
    color: var(--good);
  }

  .pending {
    color: var(--warn);
  }
</style>

<script lang="ts">
  import { RefreshCw } from 'lucide'
  import { untrack } from 'svelte'
  import Icon from '../../core/components/Icon.svelte'
  import type { AgentForm } from './agent-form.svelte.ts'
  import SettingInput from './SettingInput.svelte'

  /** The access level, model and effort of the selected agent. */
  let { form }: { form: AgentForm } = $props()
  const agentInfo = $derived(form.selectedAgent)
  const access = $derived(agentInfo?.access?.find(({ id }) => id === form.access) ?? agentInfo?.access?.[0])
  const isLoading = $derived(!!form.modelRequest?.isPending)
  const hasModelList = $derived(agentInfo?.takesModel ? isLoading || !!agentInfo.models?.length : !!agentInfo?.models)

  $effect(() => {
    const needsModels = agentInfo?.isBound && agentInfo.takesModel && !agentInfo.models?.length
    if (needsModels && !form.modelRequest) untrack(() => void form.refreshModels())
  })
</script>

{#snippet selectOptions(options: { id: string; title: string }[], selectedId: string)}
  <option value="">Its default</option>
  {#each options as { id, title } (id)}<option value={id}>{title}</option>{/each}
  {#if selectedId && !options.some(({ id }) => id === selectedId)}<option value={selectedId}>
      {selectedId}{isLoading ? '' : ' (not available)'}
    </option>{/if}
{/snippet}

{#if agentInfo}
  {#if form.missingSettingKey}
    <SettingInput key={form.missingSettingKey} bind:value={form.settingValue} />
  {:else if agentInfo.status.state === 'unavailable'}
    <p class="notice small">{agentInfo.status.message}</p>
  {/if}
  {#if access}
    <label class="field">
      What it may do
      <select bind:value={() => access.id, (id) => (form.access = id)}>
        {#each agentInfo.access ?? [] as { id, title } (id)}<option value={id}>{title}</option>{/each}
      </select>
      <span class="muted">{access.description}</span>
    </label>
  {/if}
  {#if hasModelList}
    <div class="field-row">
      <label class="field">
        Model <select bind:value={form.model} onchange={() => (form.effort = '')}>
          {@render selectOptions(agentInfo.models ?? [], form.model)}
        </select>
      </label>
      <label class="field">
        Effort <select bind:value={form.effort} disabled={form.efforts.length === 0 && !form.effort}>
          {@render selectOptions(form.efforts, form.effort)}
        </select>
      </label>
      {#if agentInfo.refreshAction || agentInfo.isBound}
        <button class="icon" aria-label="Refresh models" title="Refresh models" onclick={() => form.refreshModels()}>
          <Icon icon={RefreshCw} />
        </button>
      {/if}
    </div>
  {:else if agentInfo.takesModel}
    <div class="field-row">
      <label class="field">
        Model <input placeholder="Its default" autocapitalize="off" bind:value={form.model} />
      </label>
      <label class="field">
        Effort <input placeholder="Its default" autocapitalize="off" bind:value={form.effort} />
      </label>
    </div>
  {/if}
  {#if isLoading}<p class="muted small" role="status">Loading models…</p>{/if}
  {#if form.modelRequest?.error}<p class="error-message" role="alert">{form.modelRequest.error}</p>{/if}
{/if}

<style>
  .field-row {
    display: flex;
    align-items: end;
    gap: 8px;
  }

  .field-row label {
    flex: 1;
  }

  .notice {
    padding: 8px 12px;
    border-radius: 8px;
    background: var(--warn-soft);
    color: var(--warn);
  }
</style>

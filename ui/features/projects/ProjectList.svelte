<script lang="ts">
  import { Trash2 } from 'lucide'
  import { untrack } from 'svelte'
  import type { ActionOutput } from '../../../plugins/contracts/index.ts'
  import { createAction } from '../../core/components/action.svelte.ts'
  import DirectoryPicker, { getDirectoryName } from '../../core/components/DirectoryPicker.svelte'
  import Icon from '../../core/components/Icon.svelte'
  import { preventSubmitWhileComposing } from '../../core/components/keys.ts'
  import { showToast } from '../../core/components/toasts.svelte.ts'
  import { act } from '../../core/service/transport.svelte.ts'
  import { service } from '../../core/service/status.svelte.ts'

  type ProjectListResponse = ActionOutput<'project.list'>
  type ListedProject = ProjectListResponse['projects'][number]

  let projects = $state.raw<ListedProject[]>([])
  let name = $state('')
  let directory = $state('')

  function setProjects(response: ProjectListResponse): void {
    projects = response.projects
  }

  const loadProjects = createAction(async () => setProjects(await act('project.list', {})))
  const setShared = createAction(async (name: string, shared: boolean) =>
    setProjects(await act('project.share', { name, shared })),
  )
  const removeProject = createAction(async ({ name, directory, isShared }: ListedProject) => {
    setProjects(await act('project.remove', { name }))
    const input = { name, directory, shared: isShared }
    showToast(`Removed “${name}”.`, { label: 'Undo', name: 'project.add', input, onSuccess: setProjects })
  })

  const directoryName = $derived(getDirectoryName(directory))

  async function addProject(): Promise<void> {
    setProjects(await act('project.add', { name: name.trim() || directoryName, directory }))
    name = ''
    directory = ''
  }
  const submitProject = createAction(addProject, { hasInlineError: true })

  function handleSubmit(event: SubmitEvent): void {
    event.preventDefault()
    void submitProject()
  }

  $effect(() => void (service.status && untrack(loadProjects)))
</script>

<section aria-label="Projects">
  <p class="muted small">
    A project is a named directory. An agent picks one when it opens its chat, and the sidebar can group chats by it.
  </p>
  {#each projects as project (project.name)}
    <div class="card list-card">
      <div>
        <strong>{project.name}</strong>
        <p class="muted small">{project.directory}{project.inConfig ? ' · from the config file' : ''}</p>
        {#if !project.exists}<p class="error-message">This directory does not exist.</p>{/if}
        {#if !project.isShared}
          <p class="muted small">Not shared: other conversations cannot list or select it.</p>
        {/if}
      </div>
      {#if !project.inConfig}
        <button
          class={project.isShared ? 'muted' : 'outlined'}
          aria-label="{project.isShared ? 'Unshare' : 'Share'} {project.name}"
          title={project.isShared ? 'Hide it from other conversations' : 'Let any conversation list and select it'}
          onclick={() => setShared(project.name, !project.isShared)}
        >
          {project.isShared ? 'Unshare' : 'Share'}
        </button>
        <button class="icon" aria-label="Remove {project.name}" onclick={() => removeProject(project)}>
          <Icon icon={Trash2} />
        </button>
      {/if}
    </div>
  {/each}
  <form onsubmit={handleSubmit}>
    <div class="wide"><DirectoryPicker bind:value={directory} /></div>
    <label class="field">
      Name <input
        maxlength="80"
        placeholder={directoryName}
        bind:value={name}
        onkeydown={preventSubmitWhileComposing}
      />
    </label>
    <button class="primary">Add project</button>
  </form>
  {#if submitProject.error}<p class="error-message" role="alert">{submitProject.error}</p>{/if}
</section>

<style>
  section {
    display: grid;
    gap: 8px;
    margin-bottom: 16px;
  }

  form {
    display: flex;
    flex-wrap: wrap;
    align-items: end;
    gap: 8px;
    margin-top: 8px;
  }

  label {
    flex: 1 1 120px;
  }

  .wide {
    flex: 1 0 100%;
  }

  form button {
    height: 38px;
  }
</style>

<script lang="ts" module>
  import DirectoryPicker, { getDirectoryName } from '../components/DirectoryPicker.svelte'
  import { act } from '../service/transport.svelte.ts'

  /** Sentinel value of the "Another directory" option. A project name cannot contain a newline. */
  const NEW_PROJECT_OPTION = '\n'

  export class ProjectSelection {
    name = $state('')
    directory = $state('')
    /** The name of the project to create for `directory`. Defaults to the directory's name. */
    newName = $state('')

    constructor(name = '') {
      this.name = name
    }

    /** The selected project, or the directory that `resolve` will create one for. */
    get target(): { project?: string; directory?: string } {
      if (this.name === NEW_PROJECT_OPTION) return { directory: this.directory.trim() || undefined }
      return { project: this.name || undefined }
    }

    /** Returns the project name, after creating a project for `directory` if that option is selected. */
    async resolve(): Promise<string> {
      if (this.name !== NEW_PROJECT_OPTION) return this.name
      if (!this.directory.trim()) throw new Error('Choose a directory, or paste its absolute path.')
      const { projects } = await act('project.list', {})
      const existingProject = projects.find(({ directory }) => directory === this.directory)
      const name = this.newName.trim().replaceAll(/\s/g, ' ')
      if (existingProject && !name) return existingProject.name
      const projectName = name || getDirectoryName(this.directory).replaceAll(/\s/g, ' ')
      if (!projectName) throw new Error('Enter a name for the project.')
      await act('project.add', { name: projectName, directory: this.directory })
      return projectName
    }
  }
</script>

<script lang="ts">
  let { selection, noProjectHint }: { selection: ProjectSelection; noProjectHint?: string } = $props()
</script>

{#await act('project.list', {}) then { projects }}
  <label class="field">
    Project
    <select bind:value={selection.name}>
      <option value="">No project</option>
      {#each new Set([...projects.map(({ name }) => name), selection.name.trim()].filter(Boolean)) as name (name)}<option>
          {name}
        </option>{/each}
      <option value={NEW_PROJECT_OPTION}>Another directory…</option>
    </select>
    <span class="muted">
      {selection.name ? projects.find(({ name }) => name === selection.name)?.directory : noProjectHint}
    </span>
  </label>
  {#if selection.name === NEW_PROJECT_OPTION}
    <DirectoryPicker bind:value={selection.directory} />
    <label class="field">
      Name of the project
      <input maxlength="80" placeholder={getDirectoryName(selection.directory)} bind:value={selection.newName} />
    </label>
  {/if}
{:catch error}
  <p class="error-message">{error.message}</p>
{/await}

<style>
  span {
    overflow-wrap: anywhere;
  }
</style>

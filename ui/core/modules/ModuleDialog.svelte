<script lang="ts">
  import type { ListedModule } from '../../../plugins/contracts/index.ts'
  import Dialog from '../components/Dialog.svelte'
  import type { DialogProps } from '../components/dialogs.ts'
  import MountedModule from './MountedModule.svelte'

  let { module, project, close }: { module: ListedModule; project?: string } & DialogProps = $props()
</script>

<Dialog title={module.title} {close}>
  <MountedModule {module} context={{ dialog: { project, close: () => close() } }} />
</Dialog>

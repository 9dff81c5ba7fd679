<script lang="ts">
  import { dialogStack } from '../components/dialog-stack.svelte.ts'
  import Toast from '../components/Toast.svelte'
  import { session } from '../service/session.svelte.ts'
  import { router } from './router.svelte.ts'
  import SignIn from './SignIn.svelte'
  import Workspace from './Workspace.svelte'

  $effect(() => {
    if (dialogStack.top) router.pushDialogEntry()
  })

  $effect(() => {
    if (session.token) return
    dialogStack.closeAll()
    document.title = 'Backchannel'
  })
</script>

{#if session.token}
  <Workspace />
  {#if !dialogStack.top}<Toast />{/if}
{:else if !session.isSigningOut}
  <SignIn />
{/if}

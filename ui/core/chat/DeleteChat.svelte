<script lang="ts">
  import type { ActionOutput, ChatSummary, DeleteForm } from '../../../plugins/contracts/index.ts'
  import { chatList } from '../chats/list.svelte.ts'
  import { createAction } from '../components/action.svelte.ts'
  import Dialog from '../components/Dialog.svelte'
  import type { DialogProps } from '../components/dialogs.ts'
  import { act } from '../service/transport.svelte.ts'
  import { service } from '../service/status.svelte.ts'
  import { router } from '../shell/router.svelte.ts'
  import SlotOutlet from '../slots/SlotOutlet.svelte'

  let { chat, close }: { chat: ChatSummary } & DialogProps = $props()
  let workspace = $state<ActionOutput<'workspace.get'>>()
  let shouldDeleteWorkspace = $state(false)
  const deleteHandlers = new Set<() => Promise<unknown>>()
  const deleteForm: DeleteForm = $derived({
    chatId: chat.id,
    addHandler(handler) {
      deleteHandlers.add(handler)
      return () => void deleteHandlers.delete(handler)
    },
  })

  const loadWorkspace = createAction(
    async () => {
      const hasWorkspaces = service.mayProvide('workspaces@1')
      workspace = hasWorkspaces ? await act('workspace.get', { chatId: chat.id }) : {}
    },
    { hasInlineError: true },
  )
  void loadWorkspace()

  const deleteChat = createAction(
    async () => {
      const deleteHandler = [...deleteHandlers].at(-1)
      if (deleteHandler) await deleteHandler()
      else await act('chat.delete', { chatId: chat.id, deleteWorkspace: shouldDeleteWorkspace })
      // `chat.deleted` may arrive after the response, and the app must not reopen this chat in between.
      chatList.removeChat(chat.id)
      close()
      if (router.chatId === chat.id) router.go(chatList.chats?.length ? '/chats' : '/', { replace: true })
    },
    { hasInlineError: true },
  )
</script>

<Dialog title="Delete this chat?" {close} errorMessage={deleteChat.error ?? loadWorkspace.error}>
  <p>
    “{chat.title}” is deleted permanently, with its messages, queue, goal and attachments. To keep them, archive it
    instead.
  </p>
  {#if workspace?.agentProcess === 'running'}
    <p>Its agent is running and will be stopped, with every process that it started.</p>
  {:else if workspace?.agentProcess === 'exited'}
    <p class="muted small">Any background process that its agent left running is stopped.</p>
  {:else if workspace && chat.presence === 'online' && !chat.stopped}
    <p class="muted small">This does not stop its agent. Press Stop first if it should not continue.</p>
  {/if}
  {#if workspace?.directory}
    <p>
      The agent's workspace, <code>{workspace.directory}</code>, {shouldDeleteWorkspace
        ? 'will be deleted'
        : 'is kept'}.
    </p>
    <label>
      <input type="checkbox" bind:checked={shouldDeleteWorkspace} /> Also delete the workspace and its files
    </label>
  {/if}
  <SlotOutlet name="deleteChatOptions" {deleteForm} />
  {#if chat.project}
    <p class="muted small">The project's files are kept.</p>
  {/if}
  {#snippet buttons()}
    <button onclick={close}>Cancel</button>
    <button class="primary" disabled={loadWorkspace.isPending || deleteChat.isPending} onclick={deleteChat}>
      Delete permanently
    </button>
  {/snippet}
</Dialog>

<style>
  .primary {
    background: #c22a2a;
  }

  p {
    overflow-wrap: anywhere;
  }

  label {
    display: flex;
    align-items: center;
    gap: 10px;
    min-height: 44px;
  }

  input {
    flex: none;
    width: 20px;
    height: 20px;
    min-height: 0;
  }
</style>

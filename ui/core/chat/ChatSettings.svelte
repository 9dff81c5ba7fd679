<script lang="ts">
  import { untrack } from 'svelte'
  import { createAction } from '../components/action.svelte.ts'
  import Dialog from '../components/Dialog.svelte'
  import type { DialogProps } from '../components/dialogs.ts'
  import { isSubmitKey } from '../components/keys.ts'
  import ProjectField, { ProjectSelection } from '../chats/ProjectField.svelte'
  import { act } from '../service/transport.svelte.ts'
  import { service } from '../service/status.svelte.ts'
  import SlotOutlet from '../slots/SlotOutlet.svelte'
  import type { OpenChat } from './open-chat.svelte.ts'

  let props: { chat: OpenChat } & DialogProps = $props()
  const { chat: openChat, close } = untrack(() => ({ ...props }))
  const chat = openChat.summary!
  let title = $state(chat.title)
  const project = new ProjectSelection(chat.project)

  async function saveSettings(): Promise<void> {
    if (title !== chat.title) await act('chat.rename', { chatId: chat.id, title })
    const projectName = await project.resolve()
    if (projectName !== (chat.project ?? '')) await act('chat.setProject', { chatId: chat.id, project: projectName })
    close()
  }
  const submitForm = createAction(saveSettings, { hasInlineError: true })

  function onkeydown(event: KeyboardEvent): void {
    if (!isSubmitKey(event)) return
    event.preventDefault()
    void submitForm()
  }
</script>

<Dialog title="Chat settings" {close} errorMessage={submitForm.error} isSticky>
  <label class="field">
    Title <input maxlength="200" placeholder="Leave empty for an automatic title" bind:value={title} {onkeydown} />
  </label>
  {#if service.mayProvide('projects@2')}<ProjectField selection={project} />{/if}
  <SlotOutlet name="chatSettings" chat={openChat} />
  <p class="muted small">Agent: {chat.agent ?? 'unknown'} · Files: chats/{chat.id} in the data directory</p>
  {#snippet buttons()}
    <button onclick={close}>Cancel</button>
    <button class="primary" onclick={submitForm}>Save</button>
  {/snippet}
</Dialog>

<style>
  p {
    overflow-wrap: anywhere;
  }
</style>

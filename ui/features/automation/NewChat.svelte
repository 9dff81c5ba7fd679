<script lang="ts">
  import { untrack } from 'svelte'
  import type { AgentChoice, ChatForm } from '../../../plugins/contracts/index.ts'
  import AgentFields from './AgentFields.svelte'
  import { AgentForm, type AgentInfo } from './agent-form.svelte.ts'
  import { createAction } from '../../core/components/action.svelte.ts'
  import Dialog from '../../core/components/Dialog.svelte'
  import type { DialogProps } from '../../core/components/dialogs.ts'
  import { readStored, writeStored } from '../../core/components/local-storage.ts'
  import ProjectField, { ProjectSelection } from '../../core/chats/ProjectField.svelte'
  import type { ActionError } from '../../core/service/client.ts'
  import { act } from '../../core/service/transport.svelte.ts'
  import { service } from '../../core/service/status.svelte.ts'
  import SlotOutlet from '../../core/slots/SlotOutlet.svelte'
  import Keyed from '../../core/components/Keyed.svelte'
  import { createChat, createChatOpener } from '../../core/chats/new-chat.ts'

  const LAST_CHOICE_KEY = 'new-chat'
  const GOAL_DRAFT_KEY = 'goal-draft:new-chat'

  let props: { agents: AgentInfo[]; project?: string } & DialogProps = $props()
  const { agents, project: initialProject, close } = untrack(() => ({ ...props }))
  // `access` is never stored: each chat starts with the safe default.
  const lastChoice = readStored<Omit<AgentChoice, 'access'>>(LAST_CHOICE_KEY)
  const isLastAgentAvailable = lastChoice?.agent === '' || agents.some(({ name }) => name === lastChoice?.agent)
  const form = new AgentForm(
    agents,
    isLastAgentAvailable ? lastChoice : { agent: agents.find(({ status }) => status.state !== 'unavailable')?.name },
  )
  const openChat = createChatOpener()
  const project = new ProjectSelection(initialProject)
  /** Replaced when the project changes, so that no option of the previous project is sent. */
  const chatForm = $derived.by(() => {
    const fields: Record<string, unknown> = {}
    const setOption: ChatForm['setOption'] = (name, value) => void (fields[name] = value)
    return { ...project.target, fields, setOption }
  })
  const restoredGoal = readStored<string>(GOAL_DRAFT_KEY) ?? ''
  let goal = $state(restoredGoal)
  /** The chat whose goal request failed. Each attempt creates a new chat from the current form values. */
  let incompleteChatId: string | undefined

  /** Also removes the chat's worktree, unless it has work in it. */
  async function deleteChat(chatId: string): Promise<void> {
    // The action is unknown if the `changes` plugin is disabled.
    const worktree = (await act('worktree.get', { chatId }).catch(() => undefined))?.worktree
    if (worktree?.uncommittedCount === 0 && worktree.unmergedCommitCount === 0)
      await act('worktree.deleteWithChat', { chatId, expectedRevision: worktree.revision })
    else await act('chat.delete', { chatId })
  }

  async function deleteIncompleteChat(): Promise<void> {
    if (!incompleteChatId) return
    await deleteChat(incompleteChatId).catch((error: ActionError) => {
      if (error.isTemporary) throw error
    })
    incompleteChatId = undefined
  }

  async function startGoal(chatId: string, markdown: string): Promise<void> {
    try {
      await act('goal.set', { chatId, markdown })
      await act('goal.run', { chatId })
    } catch (error) {
      incompleteChatId = chatId
      // If the deletion fails, the next attempt retries it.
      await deleteIncompleteChat().catch(() => {})
      throw error
    }
  }

  async function createChatFromForm(): Promise<void> {
    const { agent, options } = form
    const markdown = goal
    const fields = { ...chatForm.fields }
    const projectName = await project.resolve()
    await deleteIncompleteChat()
    await form.saveSetting()
    const chatId = await createChat({ ...fields, project: projectName, ...(agent && { agent, ...options }) })
    if (markdown.trim()) await startGoal(chatId, markdown)
    writeStored(LAST_CHOICE_KEY, { agent, model: options.model, effort: options.effort })
    writeStored(GOAL_DRAFT_KEY, undefined)
    openChat(chatId)
  }

  function cancelDialog(): void {
    writeStored(GOAL_DRAFT_KEY, undefined)
    close()
  }

  const submitForm = createAction(createChatFromForm, { hasInlineError: true })
</script>

<Dialog title="New chat" {close} errorMessage={submitForm.error} isSticky>
  <label class="field">
    Agent
    <select bind:value={() => form.agent, (agent) => form.selectAgent(agent)}>
      {#each agents as { name, title } (name)}<option value={name}>{title}</option>{/each}
      <option value="">One that I start myself</option>
    </select>
    {#if !agents.some(({ isBound }) => isBound)}<span class="muted">
        Codex, Claude Code and other coding agents appear here once they are on the service's PATH.
      </span>{/if}
    {#if !form.agent}<span class="muted">You get a line to paste into any connected agent.</span>{/if}
  </label>
  {#if service.mayProvide('projects@2')}
    <ProjectField
      selection={project}
      noProjectHint={form.selectedAgent?.isBound ? 'It works in an empty directory of its own.' : undefined}
    />
  {/if}
  <Keyed value={chatForm}>
    {#snippet children(keyedForm)}<SlotOutlet name="newChatOptions" chatForm={keyedForm} />{/snippet}
  </Keyed>
  <AgentFields {form} />
  {#if service.mayProvide('goals@2')}
    <label class="field">
      Goal (optional)
      <textarea
        rows="3"
        placeholder="What to keep working on until it is done"
        bind:value={goal}
        oninput={() => writeStored(GOAL_DRAFT_KEY, goal)}></textarea>
    </label>
    {#if restoredGoal.trim() && goal.trim()}
      <p class="draft small" role="status">This goal is a draft that you did not start. Cancel discards it.</p>
    {/if}
  {/if}
  {#snippet buttons()}
    <button onclick={cancelDialog}>Cancel</button>
    <button class="primary" aria-busy={submitForm.isPending} onclick={submitForm}>
      {goal.trim() ? 'Start the goal' : 'Create'}
    </button>
  {/snippet}
</Dialog>

<style>
  .draft {
    color: var(--warn);
  }

  textarea {
    resize: vertical;
  }
</style>

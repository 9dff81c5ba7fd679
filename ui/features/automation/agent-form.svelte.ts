import { SvelteMap } from 'svelte/reactivity'
import type { ActionOutput, AgentChoice, OwnerClient } from '../../../plugins/contracts/index.ts'
import type { ActionError } from '../../core/service/client.ts'
import { act } from '../../core/service/transport.svelte.ts'

export type AgentInfo = ActionOutput<'agent.list'>['agents'][number]

/** The available agents and the owner's selection. `agent` is an empty string if none is selected. */
export class AgentForm {
  agents = $state.raw<AgentInfo[]>([])
  agent = $state('')
  model = $state('')
  effort = $state('')
  access = $state('')
  /** The input value for `missingSettingKey`, the config key that the selected agent requires. */
  settingValue = $state('')

  /** The state of each agent's latest model request. An agent that is absent has had none. */
  readonly #modelRequests = new SvelteMap<string, { isPending?: boolean; error?: string }>()

  constructor(agents: AgentInfo[], { agent = '', model = '', effort = '', access = '' }: Partial<AgentChoice> = {}) {
    this.agents = agents
    Object.assign(this, { agent, model, effort, access })
  }

  get selectedAgent(): AgentInfo | undefined {
    return this.agents.find(({ name }) => name === this.agent)
  }

  get missingSettingKey(): string | undefined {
    const status = this.selectedAgent?.status
    return status && status.state !== 'ready' ? status.setting : undefined
  }

  get modelRequest(): { isPending?: boolean; error?: string } | undefined {
    return this.#modelRequests.get(this.agent)
  }

  /** The efforts of the selected model. For a local agent's default model, those that all its models share. */
  get efforts(): { id: string; title: string }[] {
    const { models = [], isBound } = this.selectedAgent ?? {}
    if (this.model || !isBound) return models.find(({ id }) => id === this.model)?.efforts ?? []
    const effortLists = models.map(({ efforts }) => efforts).filter((efforts) => efforts.length > 0)
    const isShared = (effortId: string): boolean =>
      effortLists.every((efforts) => efforts.some(({ id }) => id === effortId))
    return effortLists[0]?.filter(({ id }) => isShared(id)) ?? []
  }

  get options(): Omit<AgentChoice, 'agent'> {
    return {
      model: this.model.trim() || undefined,
      effort: this.effort.trim() || undefined,
      // A refresh may have removed the selected level, in which case the form shows the default.
      access: this.selectedAgent?.access?.find(({ id }) => id === this.access)?.id,
    }
  }

  selectAgent(agent: string): void {
    Object.assign(this, { agent, model: '', effort: '', access: '' })
  }

  /** Asks the selected agent for its models. Never rejects: `modelRequest` has the error. */
  async refreshModels(): Promise<void> {
    if (!this.selectedAgent || this.modelRequest?.isPending) return
    const { name, refreshAction } = this.selectedAgent
    this.#modelRequests.set(name, { isPending: true })
    try {
      if (refreshAction) await act(refreshAction as Parameters<OwnerClient>[0], {} as never)
      else await act('session.refreshAgent', { agent: name })
      this.agents = (await act('agent.list', {})).agents
      this.#modelRequests.set(name, {})
    } catch (error) {
      const { code, message } = error as ActionError
      // `unknown_agent`: it has no session adapter, so its model is free text.
      this.#modelRequests.set(name, { error: code === 'unknown_agent' ? undefined : message })
    }
  }

  /** Skips an empty value. The wake then stays pending, and the wake bar prompts for the setting again. */
  async saveSetting(): Promise<void> {
    if (this.missingSettingKey && this.settingValue.trim())
      await act('settings.set', { key: this.missingSettingKey, value: this.settingValue.trim() })
  }
}

// A conversation's mode, model and effort. An agent reports each as a config option, or in an older field of its own.
import { RequestError } from '@agentclientprotocol/sdk'
import type { ClientContext, NewSessionResponse, SessionMode } from '@agentclientprotocol/sdk'
import type { AcpAgent, SessionCapabilities } from '../../contracts/index.ts'
import { createSessionError } from '../../lib/session-error.ts'
import { listAccessLevels } from './access-levels.ts'
import { describeFailure } from './failures.ts'

export interface ReportedSettings {
  configOptions?: NewSessionResponse['configOptions'] | null
  modes?: NewSessionResponse['modes']
  /** Never stabilized, so the SDK has no type for it. */
  models?: { currentModelId: string; availableModels: { modelId: string; name: string }[] } | null
}

const CATEGORIES = { mode: 'mode', model: 'model', effort: 'thought_level' }
export type SettingName = keyof typeof CATEGORIES

interface Setting {
  currentId: string
  choices: SessionMode[]
  /** Absent for a setting that is not a config option. */
  configId?: string
}

export function findSetting(
  { configOptions, modes, models }: ReportedSettings,
  name: SettingName,
): Setting | undefined {
  const option = configOptions?.find(({ category }) => category === CATEGORIES[name])
  if (option?.type === 'select') {
    const values = option.options.flatMap((entry) => ('group' in entry ? entry.options : [entry]))
    const choices = values.map(({ value, name, description }) => ({ id: value, name, description }))
    return { configId: option.id, currentId: option.currentValue, choices }
  }
  if (name === 'mode' && modes) return { currentId: modes.currentModeId, choices: modes.availableModes }
  if (name !== 'model' || !models) return undefined
  const choices = models.availableModels.map(({ modelId, name }) => ({ id: modelId, name }))
  return { currentId: models.currentModelId, choices }
}

export function listCapabilities(agent: AcpAgent, settings: ReportedSettings): SessionCapabilities {
  const model = findSetting(settings, 'model')
  // ACP reports the efforts of the current model only.
  const efforts = findSetting(settings, 'effort')?.choices.map(({ id, name }) => ({ id, title: name })) ?? []
  return {
    accessLevels: listAccessLevels(agent, findSetting(settings, 'mode')?.choices ?? []),
    models: model?.choices.map(({ id, name }) => ({ id, title: name, efforts: id === model.currentId ? efforts : [] })),
  }
}

/** Sets `name` to `value` in the agent, and updates the config options in `settings`. */
export async function applySetting(
  peer: ClientContext,
  { sessionId, settings }: { sessionId: string; settings: ReportedSettings },
  name: SettingName,
  value: string,
): Promise<void> {
  const createError = (reason: string): Error =>
    createSessionError({ cause: 'unsupported', message: `The ${name} "${value}" cannot be selected. ${reason}` })

  const setting = findSetting(settings, name)
  if (!setting) throw createError(`The agent has no ${name} setting.`)
  const { configId } = setting
  try {
    if (configId) {
      const response = await peer.request('session/set_config_option', { sessionId, configId, value })
      settings.configOptions = response?.configOptions ?? settings.configOptions
    } else if (name === 'mode') await peer.request('session/set_mode', { sessionId, modeId: value })
    else await peer.request('session/set_model', { sessionId, modelId: value })
  } catch (error) {
    const { cause, message } = describeFailure(error)
    throw error instanceof RequestError && cause === 'other' ? createError(message) : error
  }
}

// The available and selected model and effort.
import { bootData, setState, state, sendToServer } from './state.js'

const EFFORTS = ['Instant', 'Medium', 'High', 'Extra High', 'Pro']

export const isFree = () => bootData.isGuest || state.switches.plan === 'free'

export function getEfforts() {
  const { models, plan } = state.switches
  const modelEfforts = models.find(({ name }) => name === state.model)?.efforts
  return Array.isArray(modelEfforts) ? modelEfforts : EFFORTS.slice(0, modelEfforts ?? (plan === 'plus' ? 3 : 5))
}

export const isLimited = (effort) => state.switches.usageLimit === 'rows' && effort !== 'Instant'
export const isLocked = (effort) => state.switches.lockedEfforts.includes(effort) || isLimited(effort)

export function getSelection() {
  if (isFree()) return { effort: state.isThinkingEnabled ? 'Think' : undefined }
  return { model: state.model, effort: getEfforts().includes(state.effort) ? state.effort : getEfforts().at(-1) }
}

/** Stores the selection on the server too, so that later pages start with it. */
export function applySelection(choice) {
  const { pickerFault } = state.switches
  if (pickerFault === 'ignores') return
  sendToServer('set', choice)
  setState({ ...choice, mode: pickerFault === 'selects-work' && !state.conversationId ? 'work' : state.mode })
}

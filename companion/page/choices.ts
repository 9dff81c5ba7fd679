// Ids of models and efforts, and the fallback order for a choice that the account lacks.

export interface Choice {
  model?: string
  effort?: string
}

const EFFORTS = ['ultra', 'max', 'xhigh', 'high', 'medium', 'low']

/** Substitutes for a model that lacks an effort: Light for Instant, and Max for Pro. */
const EQUIVALENT_EFFORTS: Record<string, string> = { low: 'light', max: 'maximum' }

const FALLBACK_ORDER: Required<Choice>[] = [
  ['gpt-6-astra', 'max'],
  ['gpt-6-sol', 'max'],
  ['gpt-5.6-sol', 'max'],
  ['gpt-6-sol', 'xhigh', 'high', 'medium'],
  ['gpt-5.6-sol', 'xhigh', 'high', 'medium'],
  ['gpt-5.5-sol', 'max', 'xhigh', 'high', 'medium'],
  ['gpt-6-sol', 'low'],
  ['gpt-5.6-sol', 'low'],
  ['gpt-5.5-sol', 'low'],
].flatMap(([model, ...efforts]) => efforts.map((effort) => ({ model: model!, effort })))

export const toId = (title: string): string => title.trim().toLowerCase().replace(/\s+/g, '-')

/** The page labels the same model "6" or "GPT-6". */
export const toModelId = (title: string): string => toId(title).replace(/^(?=\d)/, 'gpt-')

/** A version with no variant name is Sol where the account has no Sol row, and the reverse. Never Astra or Terra. */
function getEquivalentModel(modelId: string): string | undefined {
  if (/^gpt-[\d.]+$/.test(modelId)) return `${modelId}-sol`
  return /^(gpt-[\d.]+)-sol$/.exec(modelId)?.[1]
}

/** Returns the row with `modelId` or, only if there is none, that of the equivalent model. */
export function findModelRow<Row extends { id: string }>(rows: Row[], modelId: string): Row | undefined {
  return rows.find(({ id }) => id === modelId) ?? rows.find(({ id }) => id === getEquivalentModel(modelId))
}

/** Whether `step` may be used for `effortId` when no step has that id. */
export const isEquivalentEffort = (step: { id: string; title: string }, effortId: string): boolean =>
  step.id === EQUIVALENT_EFFORTS[effortId] || toId(step.title) === effortId

/** Returns `choice` followed by its fallbacks. A choice that is not in the fallback order has none. */
export function listFallbackCandidates(choice: Choice): Choice[] {
  const model = choice.model && toModelId(choice.model)
  const effort = choice.effort && toId(choice.effort)
  let fallbackOrder: Choice[] = EFFORTS.map((candidate) => ({ effort: candidate }))
  if (model) {
    const equivalentModel = getEquivalentModel(model)
    fallbackOrder = FALLBACK_ORDER.map((candidate) =>
      candidate.model === equivalentModel ? { ...candidate, model } : candidate,
    )
    if (!effort) {
      const modelIds = new Set(fallbackOrder.map((candidate) => candidate.model))
      fallbackOrder = [...modelIds].map((modelId) => ({ model: modelId }))
    }
  }
  const startIndex = fallbackOrder.findIndex(
    (candidate) => (!model || candidate.model === model) && (!effort || candidate.effort === effort),
  )
  return startIndex < 0 ? [{ model, effort }] : fallbackOrder.slice(startIndex)
}

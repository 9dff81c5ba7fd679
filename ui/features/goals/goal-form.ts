// The goal editor's fields, and how they are compared with a goal that changes during the edit.
import type { Goal } from '../../../plugins/contracts/index.ts'

export interface GoalFields {
  markdown: string
  turnBudget: number | null
  timeBudgetMinutes: number | null
}

/** The goal that an edit replaces. Pausing, resuming or blocking a goal does not change this. */
export interface GoalBase extends GoalFields {
  /** There is no unfinished goal, so saving creates one. */
  isNew: boolean
}

export interface GoalDraft {
  fields: GoalFields
  /** Missing in a draft stored by version 0.1.0. */
  base?: GoalBase
  options?: Record<string, unknown>
}

export const getOptions = (goal: Goal): Record<string, unknown> =>
  Object.fromEntries((goal.optionNames ?? []).map((name) => [name, goal[name as keyof Goal]]))

export function getGoalBase({ status, markdown, turnBudget, timeBudgetMinutes }: Goal): GoalBase {
  const isNew = status === 'none' || status === 'completed'
  return { isNew, markdown: isNew ? '' : markdown, turnBudget, timeBudgetMinutes: timeBudgetMinutes ?? null }
}

export function getFields({ markdown, turnBudget, timeBudgetMinutes }: GoalFields): GoalFields {
  return { markdown, turnBudget, timeBudgetMinutes }
}

const haveEqualBudgets = (a: GoalFields, b: GoalFields): boolean =>
  a.turnBudget === b.turnBudget && a.timeBudgetMinutes === b.timeBudgetMinutes

export const haveEqualFields = (a: GoalFields, b: GoalFields): boolean =>
  a.markdown === b.markdown && haveEqualBudgets(a, b)

/** Describes how `latest` differs from `base`, or returns undefined if it does not. */
export function describeConflict(base: GoalBase, latest: Goal): string | undefined {
  const { isNew, markdown, turnBudget, timeBudgetMinutes } = getGoalBase(latest)
  if (isNew && !base.isNew) {
    const change = latest.status === 'completed' ? 'completed' : 'cleared'
    return `The goal was ${change} meanwhile. Save again to set this as a new goal.`
  }
  const changes = []
  if (markdown !== base.markdown) changes.push(`The goal was changed meanwhile, to “${markdown.slice(0, 200)}”.`)
  if (!haveEqualBudgets(base, getGoalBase(latest))) {
    const timeLimit = timeBudgetMinutes === null ? 'no time limit' : `${timeBudgetMinutes} min`
    changes.push(`The budget was changed meanwhile, to ${turnBudget} turns and ${timeLimit}.`)
  }
  return changes.length > 0 ? `${changes.join(' ')} Check the fields, then save again.` : undefined
}

/** Keeps each of `fields` that the owner edited, and takes the others from `newBase`. */
export function rebaseFields(fields: GoalFields, oldBase: GoalBase, newBase: GoalBase): GoalFields {
  if (newBase.isNew) return fields
  const mergeField = <Name extends keyof GoalFields>(name: Name): GoalFields[Name] =>
    fields[name] === oldBase[name] ? newBase[name] : fields[name]
  return {
    markdown: mergeField('markdown'),
    turnBudget: mergeField('turnBudget'),
    timeBudgetMinutes: mergeField('timeBudgetMinutes'),
  }
}

// Claude Code's checklist. Depending on its settings, the model edits it with TodoWrite or with the task tools.
import type { Todo, ToolOutput, ToolUse } from './protocol.ts'

export const PLAN_TOOLS = ['TodoWrite', 'TaskCreate', 'TaskUpdate']

/** The entries by id. */
export type Plan = ReadonlyMap<string, Todo>

export function applyPlanTool(plan: Plan, { name, input }: ToolUse, output?: ToolOutput): Plan {
  if (name === 'TodoWrite') return new Map(input.todos?.map((todo, index) => [`${index}`, todo]))
  const id = output?.task?.id ?? input.taskId ?? ''
  const previousStep = plan.get(id)
  const updatedPlan = new Map(plan)
  if (input.status === 'deleted') {
    updatedPlan.delete(id)
    return updatedPlan
  }
  // The subject of a task from an earlier process is unknown.
  const content = input.subject ?? previousStep?.content ?? `Task ${id}`
  return updatedPlan.set(id, { content, status: input.status ?? previousStep?.status ?? 'pending' })
}

export function formatPlan(plan: Plan): { title: string; output: string } {
  const todos = [...plan.values()]
  const completedCount = todos.filter(({ status }) => status === 'completed').length
  return {
    title: `Plan: ${completedCount} of ${todos.length} done`,
    output: todos.map(({ content, status }) => `- [${status === 'completed' ? 'x' : ' '}] ${content}`).join('\n'),
  }
}

// The steps of the demo's long task. They call the public services as a live session does, but run no command and change no file.
import { setTimeout as sleep } from 'node:timers/promises'
import type { Approvals, Timeline, TimelineUpdate, Usage } from '../../plugins/contracts/index.ts'
import { AGENT_NAME, type StepName, type StepResult } from './protocol.ts'

const CHUNK_INTERVAL_MS = 80
const PLAN = ['Find the cause', 'Round once per invoice', 'Run the tests']
const REMARK = 'Some invoice totals are off by a cent. I will look at where the tax is rounded.'
const SEARCH_OUTPUT = 'billing/total.ts:4:  const tax = sum(lines.map(({ net }) => round(net * rate)))\n'
const TEST_OUTPUT = '✓ rounds the tax once per invoice\n✓ keeps sent invoices unchanged\n\nTests: 2 passed\n'
const DIFF = `--- a/billing/total.ts
+++ b/billing/total.ts
@@ -3,3 +3,3 @@
   const subtotal = sum(lines.map(({ net }) => net))
-  const tax = sum(lines.map(({ net }) => round(net * rate)))
+  const tax = round(subtotal * rate)
   return subtotal + tax
`

/** Each service is undefined if its plugin is disabled. */
export interface DemoServices {
  timeline?: Timeline
  approvals?: Approvals
  usage?: Usage
}

export async function runStep(
  { timeline, approvals, usage }: DemoServices,
  { chatId, taskId, step }: { chatId: string; taskId: string; step: StepName },
  signal: AbortSignal,
): Promise<StepResult> {
  const saveItem = (update: TimelineUpdate): void =>
    timeline?.saveItem(chatId, { ...update, id: `${taskId}-${update.id}` })

  function savePlan(doneCount: number): void {
    const output = PLAN.map((text, index) => `- [${index < doneCount ? 'x' : ' '}] ${text}`).join('\n')
    saveItem({ id: 'plan', kind: 'plan', title: 'Plan', status: 'completed', output })
  }

  async function streamItem(item: TimelineUpdate, output: string): Promise<void> {
    saveItem(item)
    for (const chunk of output.split(/(?<=\s)/)) {
      await sleep(CHUNK_INTERVAL_MS, undefined, { signal })
      timeline?.appendOutput(chatId, `${taskId}-${item.id}`, chunk)
    }
    saveItem({ id: item.id, status: 'completed', ...(item.kind === 'command' && { exitCode: 0 }) })
  }

  async function runTests(): Promise<StepResult> {
    await streamItem({ id: 'test-remark', kind: 'text' }, 'The tax is now rounded once. Next I will run the tests.')
    const item = { id: 'test', kind: 'command', title: 'npm test' } as const
    saveItem(item)
    const response = await approvals?.requestApproval(
      chatId,
      { title: 'Run a command', command: item.title, decisions: ['allow', 'deny'] },
      signal,
    )
    if (response?.decision !== 'allow') {
      const status = response ? 'denied' : 'interrupted'
      saveItem({ id: item.id, status })
      return { status, note: response?.message }
    }
    await streamItem(item, TEST_OUTPUT)
    savePlan(PLAN.length)
    return { status: 'completed' }
  }

  usage?.recordUsage(chatId, AGENT_NAME, { context: { usedTokens: 24_000, maxTokens: 200_000 } })
  if (step === 'test') return runTests()
  if (step === 'search') {
    await streamItem({ id: 'remark', kind: 'text' }, REMARK)
    savePlan(0)
    await streamItem({ id: 'search', kind: 'command', title: 'grep -rn round billing' }, SEARCH_OUTPUT)
    savePlan(1)
  } else {
    saveItem({ id: 'edit', kind: 'file_change', title: 'billing/total.ts', status: 'completed', diff: DIFF })
    savePlan(2)
  }
  return { status: 'completed' }
}

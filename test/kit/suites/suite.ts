import { definePlugin, service, type Hook, type PluginContext } from '../../../kernel/index.ts'
import { startTestKernel, type TestKernel, type TestKernelOptions } from '../kernel.ts'
import { createScriptedDriver, type ScriptedDriver } from '../scripted-driver.ts'
import type { ContractCoverage } from './coverage.ts'

/** For any test runner: `for (const { name, run } of chatContract(subject)) test(name, run)`. */
export interface ContractCase {
  name: string
  run: () => Promise<void>
}

export interface Contract<Subject = TestKernelOptions> {
  /**
   * `subject` has the options for `startTestKernel`. If it is a function, it is called once per case. A case that
   * exceeds `timeoutMs`, excluding startup, fails and stops its kernel.
   */
  (subject?: Subject | (() => Subject | Promise<Subject>), options?: { timeoutMs?: number }): ContractCase[]
  readonly coverage?: ContractCoverage
}

export type ContractTest<Subject> = (
  test: TestKernel,
  fixtures: { subject: Subject; driver: ScriptedDriver },
) => Promise<void>

const ObserverContext = service<PluginContext>('contract-observer@1')
const observerPlugin = definePlugin({ name: 'contract-observer', provides: ObserverContext, setup: (ctx) => ctx })

/** Returns the context of a third-party plugin. What a case registers through it lasts until the kernel stops. */
export const getPluginContext = (test: TestKernel): Promise<PluginContext> => test.kernel.use(ObserverContext)

/** Returns an array to which the payload of each later call of a hook or event is appended. */
export async function recordCalls<Payload>(
  test: TestKernel,
  token: { id: `${string}@${number}`; types?: { payload: Payload } },
): Promise<Payload[]> {
  const payloads: Payload[] = []
  const ctx = await getPluginContext(test)
  ctx.on(token as Hook<Payload>, (payload) => void payloads.push(payload))
  return payloads
}

function rejectAfter(timeoutMs: number): Promise<never> {
  const signal = AbortSignal.timeout(timeoutMs)
  return new Promise((_, reject) => signal.addEventListener('abort', () => reject(signal.reason)))
}

export function defineContract<Subject extends TestKernelOptions = TestKernelOptions>(
  serviceName: string,
  tests: Record<string, ContractTest<Subject>>,
  coverage?: ContractCoverage,
): Contract<Subject> {
  const listCases: Contract<Subject> = (subjectOrFactory = {} as Subject, { timeoutMs } = {}) =>
    Object.entries(tests).map(([name, runTest]) => ({
      name: `${serviceName}: ${name}`,
      async run() {
        const subject = typeof subjectOrFactory === 'function' ? await subjectOrFactory() : subjectOrFactory
        const driver = createScriptedDriver()
        const test = await startTestKernel({
          config: subject.config,
          database: subject.database,
          plugins: [...(subject.plugins ?? []), driver.plugin, observerPlugin],
        })
        const result = runTest(test, { subject, driver })
        await (timeoutMs ? Promise.race([result, rejectAfter(timeoutMs)]) : result).finally(test.close)
      },
    }))
  return Object.assign(listCases, { coverage })
}

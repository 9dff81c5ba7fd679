import { expect, it } from 'vitest'
import { sessionAdapter } from '../../../plugins/agents/codex/session/adapter.ts'
import { createJsonProcess } from '../../../plugins/lib/json-process.ts'
import { sessionAdapterContract } from '../../kit/index.ts'
import { createEscalatedStep, startScriptedCodex } from '../../support/codex.js'

/** Codex asks only before a command that its model requests to run outside the sandbox. */
const escalateCommands = (script) =>
  async function* (prompt) {
    const steps = script(prompt)
    let nextStep = await steps.next()
    while (!nextStep.done) {
      const step = nextStep.value
      nextStep = await steps.next(yield step.own === 'shell' ? createEscalatedStep(step.command) : step)
    }
    return nextStep.value
  }

const subject = { adapter: sessionAdapter, startModel: (script) => startScriptedCodex(escalateCommands(script)) }
for (const { name, run } of sessionAdapterContract(() => subject)) it(name, run)

it('probes the models and their efforts without opening a thread', async () => {
  const codex = await startScriptedCodex()
  const methods = []
  async function spawn(args) {
    const { stdin, stdout } = codex.run(args, { stdin: 'pipe', buffer: false, stderr: 'ignore' })
    const child = createJsonProcess(stdin, stdout)
    return {
      messages: child.messages,
      send(message) {
        methods.push(message.method)
        child.send(message)
      },
    }
  }
  const { models } = await sessionAdapter.probe({ extraArgs: [], spawn })
  expect(models.find(({ id }) => id === 'gpt-6.3-astra').efforts).toContainEqual({ id: 'high', title: 'High' })
  expect(methods).toEqual(['initialize', 'initialized', 'model/list'])
})

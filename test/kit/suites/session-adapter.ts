import assert from 'node:assert/strict'
import { randomUUID } from 'node:crypto'
import { mkdtempDisposableSync, realpathSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { Conversations, Mcp, type SessionAdapter, type SessionError } from '../../../plugins/contracts/index.ts'
import type { TestKernelOptions } from '../kernel.ts'
import {
  assertTurnStatus,
  interruptChecks,
  turnChecks,
  type CheckFixtures,
  type OptionalFeature,
} from './session-checks.ts'
import { createSessionHarness, type RecordedSession, type SessionHarness } from './session-harness.ts'
import { BACKCHANNEL_TOOL, buildPrompt, createModelScript, type ModelScript } from './session-script.ts'
import { defineContract, type Contract, type ContractTest } from './suite.ts'

export interface SessionAdapterSubject extends TestKernelOptions {
  adapter: SessionAdapter
  /**
   * Starts a model that follows `script` and reports the same usage for each response. `env` is the whole environment
   * in which `adapter.program` uses that model. The body of each model request is appended to `requests`.
   */
  startModel(script: ModelScript): Promise<{ env: Record<string, string | undefined>; requests: unknown[] }>
  /** An access level at which the agent asks before each command that writes a file. The default is the first. */
  access?: string
  model?: string
  extraArgs?: string[]
  /** The checks to omit, because the agent's protocol lacks the feature. */
  unsupported?: OptionalFeature[]
}

const INSTRUCTIONS = 'Instructions of the adapter suite.'

const withHarness =
  (runTest: (harness: SessionHarness, fixtures: CheckFixtures) => Promise<void>): ContractTest<SessionAdapterSubject> =>
  async (test, { subject }) => {
    const { adapter, model, access = adapter.accessLevels[0]?.id, extraArgs = [], unsupported = [] } = subject
    using tempDirectory = mkdtempDisposableSync(join(tmpdir(), 'backchannel-adapter-'))
    const directory = realpathSync(tempDirectory.path)
    const { env, requests } = await subject.startModel(createModelScript(directory))
    const { chatId } = await test.act('chat.create')
    const { url } = await test.kernel.use(Mcp)
    const token = (await test.kernel.use(Conversations)).issueBoundToken(chatId)
    const mcp = { url, token, toolNames: [BACKCHANNEL_TOOL] }
    const options = { directory, model, access, extraArgs, instructions: INSTRUCTIONS, mcp }
    await using harness = createSessionHarness(adapter, env, options)
    await runTest(harness, {
      directory,
      countInContext: (text) => JSON.stringify(requests.at(-1)).split(text).length - 1,
      isSupported: (feature) => !unsupported.includes(feature),
    })
  }

async function runChecks(checks: typeof turnChecks, agent: RecordedSession, fixtures: CheckFixtures): Promise<void> {
  for (const [name, runCheck] of Object.entries(checks)) {
    await runCheck(agent, fixtures).catch((cause: unknown) => {
      throw new Error(`the check "${name}" failed`, { cause })
    })
  }
}

const listItemIds = ({ events }: RecordedSession): Set<string> =>
  new Set(events.filter((event) => event.type === 'item').map(({ item }) => item.id))

export const sessionAdapterContract: Contract<SessionAdapterSubject> = defineContract('session adapter', {
  'runs turns with text, edits, approvals, steers, images and usage': withHarness(async (harness, fixtures) => {
    await runChecks(turnChecks, await harness.open(), fixtures)
    assert.ok(fixtures.countInContext(INSTRUCTIONS) > 0, '`instructions` must reach the model')
  }),

  'interrupts turns, resumes the conversation, and ends its events when the process dies': withHarness(
    async (harness, fixtures) => {
      const firstAgent = await harness.open()
      const marker = randomUUID()
      await firstAgent.runTurn(`${marker} ${buildPrompt('reply')}`)
      await runChecks(interruptChecks, firstAgent, fixtures)
      await firstAgent.session.close()
      await harness.killProcesses()
      await firstAgent.ended

      const secondAgent = await harness.open({ resumeId: firstAgent.session.id })
      assert.equal(secondAgent.session.id, firstAgent.session.id)
      assertTurnStatus(await secondAgent.runTurn(buildPrompt('reply')), 'completed')
      assert.equal(fixtures.countInContext(marker), 1, 'a resumed conversation must keep its context')
      assert.equal(listItemIds(secondAgent).size, 1, 'a resumed session must not replay earlier items')
      assert.ok(
        listItemIds(secondAgent).isDisjointFrom(listItemIds(firstAgent)),
        'item ids must be unique across processes',
      )

      const turn = await secondAgent.startTurn(buildPrompt('withdrawn'))
      const { requestId } = await turn.waitForEvent('approval')
      await harness.killProcesses()
      await secondAgent.ended
      secondAgent.session.respond(requestId, { decision: 'allow' })
      await secondAgent.session.close()
      assert.ok(turn.listEvents('turn_end').every(({ status }) => status !== 'completed'))
    },
  ),

  'rejects a conversation that the agent does not have': withHarness(async (harness) => {
    await assert.rejects(harness.open({ resumeId: randomUUID() }), (error: SessionError) => {
      assert.equal(error.failure?.cause, 'conversation_missing', error.message)
      return true
    })
  }),
})

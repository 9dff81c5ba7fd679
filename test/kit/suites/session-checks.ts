// The checks of `sessionAdapterContract` that share one process. Each starts and ends with an idle session.
import assert from 'node:assert/strict'
import { randomUUID } from 'node:crypto'
import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { TimelineUpdate } from '../../../plugins/contracts/index.ts'
import { waitUntil } from '../clients.ts'
import type { RecordedSession, RecordedTurn } from './session-harness.ts'
import { buildPrompt, FILE_NAME, FILE_TEXT, REPLY } from './session-script.ts'

/** A feature that an agent's protocol may lack. */
export type OptionalFeature = 'denialNote' | 'exitCode' | 'image' | 'usage'

export interface CheckFixtures {
  directory: string
  /** Counts the occurrences of `text` in the model's last request, which holds the whole conversation. */
  countInContext(text: string): number
  isSupported(feature: OptionalFeature): boolean
}

type Check = (agent: RecordedSession, fixtures: CheckFixtures) => Promise<void>

const ALLOW = { decision: 'allow' } as const
/** One pixel. */
const PNG_BASE64 = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=='

export function assertTurnStatus(turn: RecordedTurn, expected: 'completed' | 'interrupted'): void {
  const ends = turn.listEvents('turn_end')
  assert.deepEqual(
    ends.map(({ status }) => status),
    [expected],
    `expected one turn_end with status "${expected}", got ${JSON.stringify(ends)}`,
  )
  assert.equal(turn.listEvents('turn_start').length, 1, 'expected one turn_start')
}

function getItem(turn: RecordedTurn, kind: TimelineUpdate['kind']): TimelineUpdate {
  const items = turn.listItems()
  return items.find((item) => item.kind === kind) ?? assert.fail(`no ${kind} item in ${JSON.stringify(items)}`)
}

const countPromptEvents = ({ events }: RecordedSession, type: 'receipt' | 'discarded', promptId: string): number =>
  events.filter((event) => event.type === type && event.promptId === promptId).length

export const turnChecks: Record<string, Check> = {
  async 'a prompt has a receipt, streamed text and a reply'(agent, { countInContext }) {
    const marker = randomUUID()
    const turn = await agent.runTurn(`${marker} ${buildPrompt('reply')}`)
    assertTurnStatus(turn, 'completed')
    assert.equal(countPromptEvents(agent, 'receipt', turn.promptId), 1, 'expected one receipt')
    assert.equal(countInContext(marker), 1, 'the prompt must reach the model once')
    const { id, output } = getItem(turn, 'text')
    assert.equal(output, REPLY)
    assert.partialDeepStrictEqual(turn.listEvents('turn_end'), [{ reply: REPLY, replyItemId: id }])
  },

  async 'an edit has a unified diff'(agent, { directory }) {
    const turn = await agent.runTurn(buildPrompt('edit'), { response: ALLOW })
    assertTurnStatus(turn, 'completed')
    assert.equal(readFileSync(join(directory, FILE_NAME), 'utf8'), FILE_TEXT)
    const item = getItem(turn, 'file_change')
    assert.equal(item.status, 'completed')
    assert.ok(item.title?.includes(FILE_NAME), `the title "${item.title}" must include ${FILE_NAME}`)
    for (const { diff } of [item, ...turn.listEvents('approval').map(({ request }) => request)]) {
      assert.match(diff ?? '', /^\+\+\+ .*edited\.txt.*\n@@ .*\n\+first line\n\+second line$/m)
    }
  },

  async 'a denied command does not run, and the note reaches the model'(agent, fixtures) {
    const message = randomUUID()
    const turn = await agent.runTurn(buildPrompt('denied'), { response: { decision: 'deny', message } })
    const { request } = turn.listEvents('approval')[0] ?? assert.fail('expected an approval')
    assert.match(request.command ?? '', /touch denied\.txt/)
    assert.ok(request.decisions.includes('allow') && request.decisions.includes('deny'))
    assert.equal(getItem(turn, 'command').status, 'denied')
    assert.ok(!existsSync(join(fixtures.directory, 'denied.txt')), 'the denied command ran')
    // An adapter may deliver the note with the next prompt.
    assertTurnStatus(await agent.runTurn(buildPrompt('reply')), 'completed')
    if (fixtures.isSupported('denialNote')) assert.equal(fixtures.countInContext(message), 1)
  },

  async 'an allowed command runs once, with its output and exit code'(agent, { directory, isSupported }) {
    const turn = await agent.startTurn(buildPrompt('allowed'))
    const { requestId } = await turn.waitForEvent('approval')
    assert.ok(!existsSync(join(directory, 'allowed.txt')), 'the command ran before its approval')
    agent.session.respond(requestId, ALLOW)
    agent.session.respond(requestId, { decision: 'deny' })
    await turn.waitForEvent('turn_end')
    assertTurnStatus(turn, 'completed')
    assert.equal(readFileSync(join(directory, 'allowed.txt'), 'utf8'), 'x')
    const item = getItem(turn, 'command')
    assert.match(item.title ?? '', /allowed\.txt/)
    assert.match(item.output ?? '', /42out/)
    if (isSupported('exitCode')) assert.partialDeepStrictEqual(item, { status: 'failed', exitCode: 3 })
  },

  async "Backchannel's own tool needs no approval and has no item"(agent) {
    const turn = await agent.runTurn(buildPrompt('tool'), { response: ALLOW })
    assertTurnStatus(turn, 'completed')
    assert.deepEqual(turn.listEvents('approval'), [])
    assert.deepEqual(
      turn.listItems().filter(({ kind }) => kind !== 'text'),
      [],
    )
  },

  async 'a steer joins the running turn once, and is refused after it'(agent, { countInContext }) {
    const { session } = agent
    if (!session.steer) return
    const turn = await agent.startTurn(buildPrompt('steered'))
    const { requestId } = await turn.waitForEvent('approval')
    const steer = { id: randomUUID(), text: randomUUID() }
    assert.equal(await session.steer(steer), true)
    session.respond(requestId, ALLOW)
    await turn.waitForEvent('turn_end')
    assertTurnStatus(turn, 'completed')
    assert.equal(countPromptEvents(agent, 'receipt', steer.id), 1, 'expected one receipt')
    assert.equal(countInContext(steer.text), 1, 'the steer must reach the model once')
    assert.equal(await session.steer({ id: randomUUID(), text: 'Too late.' }), false)
  },

  async 'an image reaches the model as an image'(agent, { directory, countInContext, isSupported }) {
    if (!isSupported('image')) return
    const path = join(directory, 'pixel.png')
    writeFileSync(path, PNG_BASE64, 'base64')
    const turn = await agent.runTurn(buildPrompt('reply'), { images: [{ path, mimeType: 'image/png' }] })
    assertTurnStatus(turn, 'completed')
    // Only the PNG signature, since an agent may encode the image again.
    assert.equal(countInContext(PNG_BASE64.slice(0, 10)), 1)
  },

  async 'usage is reported in increments'(agent, { isSupported }) {
    if (!isSupported('usage')) return
    async function measureTurn(): Promise<number> {
      const turn = await agent.runTurn(buildPrompt('reply'))
      return turn.listEvents('usage').reduce((sum, { usage }) => sum + (usage.outputTokens ?? 0), 0)
    }
    const outputTokens = await measureTurn()
    assert.ok(outputTokens > 0, 'expected a usage event with outputTokens before turn_end')
    assert.equal(await measureTurn(), outputTokens, 'equal turns must report equal increments')
  },
}

export const interruptChecks: Record<string, Check> = {
  async 'an interrupt ends a running command'(agent, { directory }) {
    const turn = await agent.startTurn(buildPrompt('endless'), { response: ALLOW })
    await waitUntil(() => assert.ok(existsSync(join(directory, 'endless.txt')), 'the command did not start'), 120_000)
    await agent.session.interrupt()
    await turn.waitForEvent('turn_end')
    assertTurnStatus(turn, 'interrupted')
  },

  async 'an interrupt withdraws an open approval and discards an unread steer'(agent, fixtures) {
    const { session } = agent
    const turn = await agent.startTurn(buildPrompt('withdrawn'))
    const { requestId } = await turn.waitForEvent('approval')
    const steer = { id: randomUUID(), text: randomUUID() }
    const isSteered = await session.steer?.(steer)
    await session.interrupt()
    await turn.waitForEvent('turn_end')
    assert.equal((await turn.waitForEvent('approval_withdrawn')).requestId, requestId)
    session.respond(requestId, ALLOW)
    assertTurnStatus(await agent.runTurn(buildPrompt('reply')), 'completed')
    assertTurnStatus(turn, 'interrupted')
    assert.ok(!existsSync(join(fixtures.directory, 'withdrawn.txt')), 'the withdrawn command ran')
    if (!isSteered) return
    const receiptCount = countPromptEvents(agent, 'receipt', steer.id)
    const discardCount = countPromptEvents(agent, 'discarded', steer.id)
    assert.equal(receiptCount + discardCount, 1, 'a steer needs either a receipt or a discarded event')
    assert.equal(fixtures.countInContext(steer.text), receiptCount, 'only a steer with a receipt may reach the model')
  },
}

import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { Db, AgentEnded } from '../../../plugins/contracts/index.ts'
import { definePlugin } from '../../../kernel/index.ts'
import { createTempDirectory, writeTestFile } from '../../support/directories.js'
import { startSilentChat } from '../../support/scripted-driver.js'
import { startService } from '../../support/service.js'

/** A command agent that records each prompt, then acts on the file `plan`: `take` (the handoff), `ignore` or `fail`. */
const AGENT_SOURCE = `
import { appendFileSync, readFileSync } from 'node:fs'
const prompt = readFileSync(0, 'utf8')
const plan = readFileSync(new URL('plan', import.meta.url), 'utf8')
const continuationToken = /continuationToken (\\w+)/.exec(prompt)?.[1]
let handoff
if (plan === 'take' && continuationToken) {
  const response = await fetch(process.env.BACKCHANNEL_MCP_URL, {
    method: 'POST',
    headers: { 'content-type': 'application/json', accept: 'application/json, text/event-stream' },
    body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'continue_task', arguments: { continuationToken } } }),
  })
  handoff = await response.text()
}
appendFileSync(new URL('runs', import.meta.url), JSON.stringify({ prompt, handoff }) + '\\n')
if (plan === 'fail') process.exit(1)
console.log('Finished.')
`

async function startWithCommandAgent() {
  const directory = createTempDirectory({ 'agent.mjs': AGENT_SOURCE, plan: 'take' })
  const commandAgents = { mine: { start: [process.execPath, join(directory, 'agent.mjs')] } }
  const service = await startService({ config: { commandAgents, projects: { site: createTempDirectory() } } })
  const runsFile = join(directory, 'runs')
  const listRuns = () => (existsSync(runsFile) ? readFileSync(runsFile, 'utf8').trim().split('\n') : [])

  /** Returns the first run that `trigger` starts, once the wake phase is `resting` or `attention`. */
  async function runAgent(chat, plan, trigger) {
    const runCount = listRuns().length
    writeTestFile(directory, 'plan', plan)
    await trigger()
    await expect.poll(() => listRuns().length).toBeGreaterThan(runCount)
    await expect.poll(async () => (await chat.act('wake.status')).phase).toMatch(/resting|attention/)
    return JSON.parse(listRuns()[runCount])
  }
  return { service, runAgent }
}

describe('a handoff', () => {
  it('is repeated after a failed first run, until the agent calls continue_task', async () => {
    const { service, runAgent } = await startWithCommandAgent()
    const chat = await service.openChat('Hello.')
    const report = { requestId: 'a', status: 'Halfway', progress: 'The parser works.', nextSteps: 'The printer.' }
    expect((await chat.call('rollout_update', report)).error).toBeUndefined()

    await runAgent(chat, 'fail', () => chat.act('pairing.start', { agent: 'mine' }))
    const ignoredRun = await runAgent(chat, 'ignore', () => chat.act('wake.retry'))
    expect(ignoredRun.prompt).toContain('continue_task')
    const takenRun = await runAgent(chat, 'take', () => chat.steer('Go on'))
    expect(takenRun.handoff).toContain('The parser works.')
    const laterRun = await runAgent(chat, 'take', () => chat.steer('And the docs'))
    expect(laterRun.prompt).not.toContain('continue_task')
  })

  it("is sent to the new conversation after the chat's project changes", async () => {
    const { service, runAgent } = await startWithCommandAgent()
    const chat = service.chatWith((await service.act('chat.create', { agent: 'mine' })).chatId)
    const firstRun = await runAgent(chat, 'take', () => chat.send('Write the parser'))
    expect(firstRun.prompt).not.toContain('continue_task')
    await chat.act('chat.setProject', { project: 'site' })
    const secondRun = await runAgent(chat, 'take', () => chat.send('Now the printer'))
    expect(secondRun.handoff).toContain('Finished.')
  })
})

describe('after a failed run', () => {
  it('Continue sends the request to a new conversation', async () => {
    const { service, runAgent } = await startWithCommandAgent()
    const chat = service.chatWith((await service.act('chat.create', { agent: 'mine' })).chatId)
    await runAgent(chat, 'fail', () => chat.send('Write the parser'))
    const { prompt } = await runAgent(chat, 'take', () => chat.act('wake.retry'))
    expect(prompt).toContain('Write the parser')
    expect(prompt).not.toContain('continue_task')
  })

  async function startFailedChat(isPromptUnread) {
    let endAgent
    const plugin = definePlugin({
      name: 'failing',
      needs: { db: Db },
      setup(ctx, { db }) {
        const exitReason = { kind: 'failed', message: 'The login has expired.', isPromptUnread }
        endAgent = (chatId) => db.transaction(() => ctx.call(AgentEnded, { chatId, ending: exitReason }))
      },
    })
    const fixture = await startSilentChat({ plugins: [plugin] })
    await fixture.chat.steer('Write the parser')
    await fixture.pass()
    endAgent(fixture.chat.chatId)
    await fixture.pass(3600)
    expect(fixture.driver.wakes).toHaveLength(1)
    return fixture
  }

  it('Continue resends a request that the model never received', async () => {
    const { chat, driver, pass } = await startFailedChat(true)
    await chat.act('wake.retry')
    await pass()
    expect(driver.wakes[1].prompt).toContain('Write the parser')
    expect(driver.wakes[1].prompt).not.toContain('not confirmed')
  })

  it.each([false, true])('a request that may have been received is repeated only with resend (%s)', async (resend) => {
    const { chat, driver, pass } = await startFailedChat(false)
    expect((await chat.status()).canResend).toBe(true)
    await chat.act('wake.retry', { resend })
    await pass()
    expect(driver.wakes[1].prompt.includes('Write the parser')).toBe(resend)
  })
})

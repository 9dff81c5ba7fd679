import { randomUUID } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { execa } from 'execa'
import { parse } from 'jsonc-parser'
import { describe, expect, it, onTestFinished } from 'vitest'
import { packageRoot } from '../../plugins/lib/package.ts'
import { driverContract, notificationsContract, getPairingReference, retriesContract } from '../kit/index.ts'
import { useBrowser } from '../support/browser.js'
import { startBuiltService } from '../support/built.js'
import { createTempDirectory } from '../support/directories.js'
import { startReceiver } from '../support/receiver.js'
import { startService } from '../support/service.js'

const openPage = useBrowser()
const getExamplePath = (path) => join(packageRoot, 'examples', path)
const createExampleConfig = (name, path = `${name}.js`, extraConfig) => ({
  plugins: { [name]: getExamplePath(path) },
  ...extraConfig,
})
const registerContractTests = (contract) => contract.forEach(({ name, run }) => it(name, run))

async function startServer() {
  const receiver = await startReceiver()
  return Object.assign(receiver, { origin: receiver.url.replace('json:', 'http:') })
}

it('greets, in under 20 lines', async () => {
  const chat = await (await startBuiltService(createExampleConfig('hello'))).openChat()
  expect((await chat.call('hello')).greeting).toContain(new Date().getFullYear())
  expect(readFileSync(getExamplePath('hello.js'), 'utf8').trimEnd().split('\n').length).toBeLessThan(20)
})

describe('the webhook driver', () => {
  registerContractTests(
    driverContract(async () => {
      const { origin, alerts } = await startServer()
      return {
        config: createExampleConfig('webhook-driver'),
        agent: 'webhook',
        address: origin,
        received: () => alerts.map(({ prompt }) => prompt),
      }
    }),
  )

  it('pairs, wakes, and distinguishes an unsent wake from an uncertain one', async () => {
    const server = await startServer()
    const service = await startService({ config: createExampleConfig('webhook-driver') })
    const chat = await service.openChat()
    await chat.act('pairing.start', { agent: 'webhook', address: server.origin })
    await expect.poll(() => server.alerts).toHaveLength(1)
    await chat.call('automation_verify_pairing', { reference: getPairingReference(server.alerts[0]) })
    const getLatestWake = async () => (await chat.act('wake.history')).wakes[0]
    await expect.poll(getLatestWake).toMatchObject({ state: 'accepted' })
    server.status = 429
    await chat.steer('hello')
    service.clock.advance(240_000)
    await expect.poll(getLatestWake).toMatchObject({ state: 'unsent', reason: 'rate_limited' })
    server.status = 502
    await chat.act('wake.retry')
    await expect.poll(getLatestWake).toMatchObject({ state: 'uncertain' })
  })
})

describe('the tmux driver', () => {
  async function startPane(...command) {
    const socket = randomUUID()
    const directory = createTempDirectory({ typed: '' })
    const runTmux = (...args) => execa('tmux', ['-u', '-f', '/dev/null', '-L', socket, ...args], { cwd: directory })
    const { stdout: address } = await runTmux('new-session', '-d', '-P', '-F', '#{pane_id}', ...command)
    onTestFinished(() => runTmux('kill-server'))
    await expect
      .poll(async () => (await runTmux('display-message', '-p', '#{pane_current_command}')).stdout)
      .toBe(command[0])
    const config = createExampleConfig('tmux-driver', undefined, {
      pluginConfig: { 'tmux-driver': { socket, programs: ['tee'] } },
    })
    return { config, agent: 'tmux', address, received: () => [readFileSync(join(directory, 'typed'), 'utf8')] }
  }
  registerContractTests(driverContract(() => startPane('tee', 'typed')))

  it('pastes nothing into a shell', async () => {
    const { config, address } = await startPane('sh', '-i')
    const chat = await (await startService({ config })).openChat()
    await chat.act('pairing.start', { agent: 'tmux', address })
    await expect.poll(async () => (await chat.act('wake.status')).error).toContain('runs sh, not an agent')
  })
})

describe('the ntfy channel', () =>
  registerContractTests(
    notificationsContract(async () => {
      const { origin, alerts } = await startServer()
      const config = createExampleConfig('ntfy', 'ntfy.js', {
        ntfy: { server: origin, topic: 'mine' },
      })
      return { config, received: () => alerts.map(({ message }) => message) }
    }),
  ))

describe('the replacement retry policy', () =>
  registerContractTests(retriesContract({ config: createExampleConfig('retries', 'patient-retries.js') })))

describe('send later', () => {
  const config = createExampleConfig('send-later', 'send-later')

  it('sends once, on time, across a crash', async () => {
    const service = await startService({ config })
    const chat = await service.openChat()
    await chat.act('later.add', { id: 'a', at: service.clock.now() + 90_000, text: 'Good morning' })
    await service.crash()
    service.clock.advance(89_999)
    expect(await chat.texts()).toEqual([])
    service.clock.advance(1)
    await service.crash()
    expect(await chat.texts()).toEqual(['Good morning'])
  })

  it("schedules the composer's text, and cancels it", async () => {
    const chat = await (await startBuiltService(config)).openChat()
    const { page, composer, button } = await openPage(chat.url())
    await composer.fill('<b>Later</b>')
    await page.getByLabel('Send later').selectOption('in an hour')
    await page.getByText(': <b>Later</b>').waitFor()
    await expect.poll(() => composer.inputValue()).toBe('')
    await button('Cancel').click()
    await expect.poll(async () => (await chat.act('chat.view')).details.later).toEqual([])
  })
})

it('saves a message as a prompt, and puts it in the composer', async () => {
  const chat = await (await startBuiltService(createExampleConfig('saved-prompts', 'saved-prompts'))).openChat()
  await chat.steer('Tidy up')
  const { page, composer, button, entry } = await openPage(chat.url())
  await entry('Tidy up').hover()
  await page.getByTitle('Save as a prompt').click()
  await button('Tidy up').click()
  expect(await composer.inputValue()).toBe('Tidy up')
})

it.each(['laptop', 'server'])('starts with the %s config, which references an external secret', async (name) => {
  const { url, alerts } = await startReceiver()
  const directory = createTempDirectory({ 'alerts.url': `\uFEFF${url}\r\n` })
  const text = readFileSync(getExamplePath(`config/${name}.jsonc`), 'utf8').replace(
    'alerts.url',
    join(directory, 'alerts.url'),
  )
  const service = await startBuiltService({ ...parse(text), port: null }, { ...process.env, ALERT_URL: url })
  await service.act('notifications.test')
  expect(alerts).toHaveLength(1)
})

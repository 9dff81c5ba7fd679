import assert from 'node:assert/strict'
import { randomUUID } from 'node:crypto'
import { BackchannelError, isBackchannelError } from '../../../kernel/index.ts'
import {
  Conversations,
  Mcp,
  DriverRegistry,
  type Driver,
  type Wake,
  type WakeOutcome,
} from '../../../plugins/contracts/index.ts'
import { waitUntil } from '../clients.ts'
import type { TestKernel, TestKernelOptions } from '../kernel.ts'
import { defineContract, type Contract, type ContractTest } from './suite.ts'

export interface DriverSubject extends TestKernelOptions {
  /** The name of an agent that the driver offers. */
  agent: string
  /** The address of an existing conversation. If omitted, each wake calls `start`. */
  address?: string
  /** Returns the prompts that the agent has received. */
  received(): string[] | Promise<string[]>
  /** Runs once the kernel has started, for a driver that has to be installed or signed in. */
  setUp?(test: TestKernel): unknown
  /** Runs before the data directory is removed, for a driver whose processes outlive the service. */
  tearDown?(test: TestKernel): unknown
}

/** Shell, HTML and tmux metacharacters, which a driver must deliver verbatim. */
const SPECIAL_CHARACTERS = `"Quoted" 'twice' $(echo no) \`echo no\` \\n; <b>&amp; %s 连接 🙂\n\n-n C-c Enter`

async function getDriver(test: TestKernel, { agent }: DriverSubject): Promise<Driver> {
  const offer = (await test.kernel.use(DriverRegistry)).findAgent(agent)
  assert.ok(offer, `no driver offers "${agent}"`)
  return offer.driver
}

const waitUntilReady = (driver: Driver, { agent }: DriverSubject): Promise<void> =>
  waitUntil(() => assert.equal(driver.status?.(agent).state ?? 'ready', 'ready'))

/** Calls the driver directly, as the automation plugin would. With `conversation`, wakes the one that `start` created. */
async function runWake(
  test: TestKernel,
  subject: DriverSubject,
  commit: () => string,
  conversation?: Pick<Wake, 'chatId' | 'address'>,
): Promise<{ wake: Wake; outcome: WakeOutcome }> {
  const driver = await getDriver(test, subject)
  const conversations = await test.kernel.use(Conversations)
  const mcp = await test.kernel.use(Mcp)
  await waitUntilReady(driver, subject)
  const { chatId } = conversation ?? (await test.act('chat.create'))
  const { agent } = subject
  const address = conversation?.address ?? (subject.address && driver.parseAddress?.(subject.address, agent))
  const bind = (): string => `${mcp.url}/${conversations.issueBoundToken(chatId)}`
  const { signal } = new AbortController()
  const wake: Wake = {
    id: randomUUID(),
    chatId,
    agent,
    address,
    isPairing: false,
    isManual: true,
    isPatient: false,
    signal,
    report() {},
    commit,
    commitTurn: () => ({ messages: [], instructions: commit() }),
    commitNotification: () => commit(),
    bind,
  }
  assert.ok(address ?? driver.start, 'give the address of a conversation, since the driver cannot start one')
  return { wake, outcome: await (address || conversation ? driver.wake(wake) : driver.start!(wake)) }
}

const countReceived = async (subject: DriverSubject, text: string): Promise<number> =>
  (await subject.received()).join('\n').split(text).length - 1

const tests: Record<string, ContractTest<DriverSubject>> = {
  async 'offers its agent, which is ready'(test, { subject }) {
    const driver = await getDriver(test, subject)
    assert.ok(
      driver.agents().every(({ name, title }) => name && title),
      'each agent needs a name and a title',
    )
    assert.ok(driver.start ?? driver.parseAddress, 'a driver needs `start`, `parseAddress` or both')
    await waitUntilReady(driver, subject)
  },

  async 'accepts a valid address, and throws a BackchannelError for an invalid one'(test, { subject }) {
    const { parseAddress } = await getDriver(test, subject)
    if (!parseAddress) return assert.equal(subject.address, undefined, 'an address needs `parseAddress`')
    assert.throws(() => parseAddress('\0 not an address', subject.agent), isBackchannelError)
    const address = subject.address && parseAddress(subject.address, subject.agent)
    if (address) assert.equal(parseAddress(address, subject.agent), address)
  },

  async 'commits once, and delivers the prompt once and unchanged'(test, { subject }) {
    const prompt = `${randomUUID()} ${SPECIAL_CHARACTERS}`
    let commitCount = 0
    const { outcome } = await runWake(test, subject, () => {
      commitCount++
      return prompt
    })
    assert.deepEqual([outcome.kind, commitCount], ['accepted', 1], JSON.stringify(outcome))
    await waitUntil(async () =>
      assert.equal(await countReceived(subject, prompt), 1, 'the prompt must arrive once, unchanged'),
    )
  },

  async 'sends nothing if the commit throws, and accepts the next wake'(test, { subject }) {
    const earlierPrompts = (await subject.received()).join('')
    const commitError = new BackchannelError('conflict', 'wake_cancelled', 'The wake was no longer needed.')
    const throwOnCommit = (): never => {
      throw commitError
    }
    const result = await runWake(test, subject, throwOnCommit).then(
      ({ outcome }) => outcome.kind,
      (error: unknown) => error,
    )
    assert.ok(result === commitError || result === 'unsent', 'rethrow the error from `commit`, or return `unsent`')
    assert.equal((await subject.received()).join(''), earlierPrompts)
    const prompt = randomUUID()
    assert.equal((await runWake(test, subject, () => prompt)).outcome.kind, 'accepted')
  },

  async 'never reports a delivered wake as unsent, and does not repeat it after a restart'(test, { subject }) {
    const prompt = randomUUID()
    const { wake } = await runWake(test, subject, () => prompt)
    await waitUntil(async () => assert.equal(await countReceived(subject, prompt), 1))
    await test.restart()
    assert.notEqual((await (await getDriver(test, subject)).recover?.(wake))?.kind, 'unsent')
    assert.equal(await countReceived(subject, prompt), 1)
  },

  async 'has `parseAddress` for the given address, or wakes a conversation that it started'(test, { subject }) {
    const driver = await getDriver(test, subject)
    if (subject.address) return assert.ok(driver.parseAddress, 'an address needs `parseAddress`')
    const { wake, outcome } = await runWake(test, subject, randomUUID)
    assert.ok(outcome?.kind === 'accepted', JSON.stringify(outcome))
    await waitUntil(() => assert.notEqual(driver.lifeOf?.(wake.chatId), 'running'))
    const prompt = randomUUID()
    const conversation = { chatId: wake.chatId, address: outcome.address }
    assert.equal((await runWake(test, subject, () => prompt, conversation)).outcome.kind, 'accepted')
    await waitUntil(async () => assert.equal(await countReceived(subject, prompt), 1))
  },

  async 'reports no running agent, and sends nothing in an approval poll, for a chat that it never woke'(
    test,
    { subject },
  ) {
    const driver = await getDriver(test, subject)
    const { chatId } = await test.act('chat.create')
    assert.ok([undefined, 'ended'].includes(driver.lifeOf?.(chatId)), '`lifeOf` must return "ended" or undefined')
    await waitUntilReady(driver, subject)
    const { agent } = subject
    const address = subject.address && driver.parseAddress?.(subject.address, agent)
    const earlierPrompts = (await subject.received()).join('')
    const outcome = await driver.unblock?.({ chatId, agent, address, signal: new AbortController().signal })
    assert.ok(!outcome || outcome.kind === 'unsent', `\`unblock\` returned ${outcome?.kind} with no approval pending`)
    assert.equal((await subject.received()).join(''), earlierPrompts)
  },
}

const withSetUp =
  (runTest: ContractTest<DriverSubject>): ContractTest<DriverSubject> =>
  async (test, fixtures) => {
    try {
      await fixtures.subject.setUp?.(test)
      await runTest(test, fixtures)
    } finally {
      await fixtures.subject.tearDown?.(test)
    }
  }

export const driverContract: Contract<DriverSubject> = defineContract<DriverSubject>(
  'driver',
  Object.fromEntries(Object.entries(tests).map(([name, runTest]) => [name, withSetUp(runTest)])),
)

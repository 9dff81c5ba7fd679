// Runs the companion in-process, with one Chromium per test file. Each test gets a new mock site and an empty store.
import { randomUUID } from 'node:crypto'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll, expect, onTestFinished } from 'vitest'
import { openStore } from '../../../companion/store.ts'
import { createCompanionContext } from '../../../companion/context.ts'
import { UnsentError } from '../../../companion/errors.ts'
import { runWake } from '../../../companion/wake.ts'
import { createWindow } from '../../../companion/window.ts'
import { assertValid } from '../../../kernel/index.ts'
import { BrowserConfig, buildCompanionSettings } from '../../../plugins/agents/chatgpt/driver-browser/config.ts'
import { createTempDirectory } from '../../support/directories.js'
import { findHeadlessChromium } from '../../support/programs.js'
import { serveMockChatGpt } from '../../support/mock-chatgpt/site.js'
import { createAutomationConfig } from './config.js'

export const PROMPT = 'The owner wrote:\n\n# Fix *it*\n  - `a_b`  <b>c</b> @d\n\nCall chat_read.'

export const matchUnsent = (reason, message = '') => ({
  kind: 'unsent',
  reason,
  message: expect.stringContaining(message),
})

export function useCompanion() {
  const browserDirectory = mkdtempSync(join(tmpdir(), 'backchannel-'))
  const window = createWindow(browserDirectory, () => {})
  let port
  afterAll(async () => {
    await window.close()
    rmSync(browserDirectory, { recursive: true, force: true, maxRetries: 5 })
  })

  return async (switches = {}, automation = {}) => {
    const site = await serveMockChatGpt({ port, agent: async () => 'Done.', ...switches })
    port = Number(new URL(site.origin).port)
    const store = openStore(createTempDirectory())
    const context = createCompanionContext({ store, window, version: 'test', onChange: () => {} })
    const getPage = () => window.listTabs()[0].page

    function buildSettings(overrides) {
      const config = createAutomationConfig(site.origin, { ...automation, ...overrides })
      assertValid(BrowserConfig, config)
      return buildCompanionSettings(config, findHeadlessChromium())
    }

    function createCaller({ prompt = PROMPT, config, onPhase, onCommit, renderTimeoutMs } = {}) {
      const settings = buildSettings(config)
      const loadTimeoutMs = settings.waitsMs.load
      const controller = new AbortController()
      const cancel = () => controller.abort(new UnsentError('cancelled', 'Cancelled.'))
      return {
        settings,
        signal: controller.signal,
        hasCancelled: () => controller.signal.aborted,
        reportPhase(phase) {
          // `waitsMs.load` also limits the navigation, which must not time out on a busy machine.
          if (renderTimeoutMs) settings.waitsMs.load = phase.endsWith(' the page') ? renderTimeoutMs : loadTimeoutMs
          companion.phases.push({ phase, at: Date.now() })
          onPhase?.(phase, cancel)
        },
        async requestPrompt() {
          companion.commitCount++
          await onCommit?.(cancel)
          return prompt
        },
      }
    }

    const companion = {
      site,
      context,
      getPage,
      createCaller,
      record: site.record,
      phases: [],
      commitCount: 0,
      getPhaseTime: (name) => companion.phases.findLast(({ phase }) => phase === name).at,
      runJob: (work) => context.jobs.run(createCaller(), (job) => work(context, job)),
      /** Starts a new conversation if `conversation` is undefined. */
      wakeConversation(
        conversation,
        { id = randomUUID(), model, effort, isPairing = false, isManual = false, isPatient, ...options } = {},
      ) {
        const wakeRequest = { id, conversationId: conversation?.id, model, effort, isPairing, isManual, isPatient }
        return runWake(context, createCaller(options), wakeRequest)
      },
      /** Opens a conversation by sending it one message, then clears `record`, `phases` and `commitCount`. */
      async openConversation(options) {
        const conversation = site.addConversation(options)
        expect(await companion.wakeConversation(conversation)).toEqual({ kind: 'accepted' })
        await site.idle()
        await site.set({})
        for (const records of [...Object.values(site.record), companion.phases]) records.length = 0
        companion.commitCount = 0
        return conversation
      },
    }

    onTestFinished(async () => {
      await context.jobs.waitUntilIdle()
      const browserContext = window.getLaunchSettings() && (await window.ensureContext(window.getLaunchSettings()))
      // The mock site stores nothing in the browser but its cookie.
      await Promise.all(browserContext?.pages().map((page) => page.close()) ?? [])
      await browserContext?.clearCookies()
      await site.close()
    })
    return companion
  }
}

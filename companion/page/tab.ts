import type { ElementHandle, Frame, Page, Response } from 'playwright-core'
import { CONVERSATION_PATH } from '../../plugins/contracts/chatgpt-urls.ts'
import type { DomElement } from './dom.ts'
import { createDomHelpers, type DomHelpers, type Reader } from './dom-helpers.ts'
import { URL_PATTERNS } from './selectors.ts'
import type { Matchers } from './matchers.ts'

/** A challenge or rate limit detected from an HTTP response's status and headers. */
export type HttpFault = { kind: 'challenge' } | { kind: 'throttled'; retryAfter?: string }

export function getHttpFault(response: Response): HttpFault | undefined {
  const headers = response.headers()
  if (headers['cf-mitigated'] === 'challenge') return { kind: 'challenge' }
  return response.status() === 429 ? { kind: 'throttled', retryAfter: headers['retry-after'] } : undefined
}

export interface Tab {
  page: Page
  fault?: HttpFault
  /** The page may differ from the server's state, and must be reloaded before its next use. */
  isStale: boolean
  /** While set, the tab is not reused for another navigation target. */
  reservedFor?: 'login' | 'pairing'
  /** The renderer process crashed, so the page can only be closed. */
  hasCrashed?: boolean
  loadedAt: number
  /** Returns `undefined` if the tab is on another origin. */
  getPath(): string | undefined
  getConversationId(): string | undefined
}

export function createTab(page: Page, origin: string): Tab {
  const tab: Tab = {
    page,
    isStale: false,
    loadedAt: 0,
    getPath: () => (page.url().startsWith(`${origin}/`) ? new URL(page.url()).pathname : undefined),
    getConversationId: () => CONVERSATION_PATH.exec(tab.getPath() ?? '')?.[1],
  }
  page.on('crash', () => (tab.hasCrashed = true))
  page.on('response', (response) => {
    const request = response.request()
    if (request.isNavigationRequest() && request.frame() === page.mainFrame()) {
      Object.assign(tab, { fault: getHttpFault(response), isStale: false, loadedAt: Date.now() })
    } else if (request.method() === 'GET' && URL_PATTERNS.history.test(new URL(request.url()).pathname)) {
      if (request.url().includes(`/${tab.getConversationId()}`)) tab.fault = getHttpFault(response)
    }
  })
  return tab
}

/** Evaluates readers in `page`. Elements in a result become truthy placeholders; `findElement` returns a handle. */
export function createPageReader(page: Pick<Frame, 'evaluate' | 'evaluateHandle'>, matchers: Matchers) {
  const helpersSource = `(${String(createDomHelpers)})(${JSON.stringify(matchers)})`
  const buildReaderCall = (reader: Reader<unknown, never>, input: unknown): string =>
    `(${String(reader)})(${helpersSource}, ${JSON.stringify(input)})`

  return {
    readPage: <Result, Input = void>(reader: Reader<Result, Input>, input?: Input): Promise<Result> =>
      page.evaluate(buildReaderCall(reader, input)),
    /** Runs all `readers` in one evaluation, so that their results are consistent. */
    readPageBatch<Results>(readers: { [Name in keyof Results]: (dom: DomHelpers) => Results[Name] }): Promise<Results> {
      const fields = Object.entries(readers).map(([name, reader]) => `${name}: (${String(reader)})(dom)`)
      return page.evaluate(`((dom) => ({ ${fields.join()} }))(${helpersSource})`)
    },
    /** `selectElement` is also serialised, and runs in the page on the result of `reader`. */
    async findElement<Result, Input = void>(
      reader: Reader<Result, NoInfer<Input>>,
      selectElement: (result: Result, input: Input) => DomElement | undefined,
      input?: Input,
    ): Promise<ElementHandle | undefined> {
      const handle = await page.evaluateHandle(
        `(${String(selectElement)})(${buildReaderCall(reader, input)}, ${JSON.stringify(input)})`,
      )
      return handle.asElement() ?? undefined
    },
  }
}
export type PageReader = ReturnType<typeof createPageReader>

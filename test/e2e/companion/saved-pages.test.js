// This markup is based on public descriptions of the page, independently of both the driver and the mock site.
import { afterAll, beforeAll, expect, it } from 'vitest'
import { buildPageReport } from '../../../companion/page/page-state.ts'
import { createPageReader } from '../../../companion/page/tab.ts'
import { buildMatchers } from '../../../companion/page/matchers.ts'
import { launchChromium } from '../../support/chromium.js'

let browser, page
beforeAll(async () => {
  browser = await launchChromium()
  page = await browser.newPage({ javaScriptEnabled: false })
})
afterAll(() => browser.close())

const renderComposer = (button = '') =>
  `<form data-chatgpt-composer><div class="ProseMirror" contenteditable="true" role="textbox"><p></p></div>${button}</form>`
const renderOldComposer = (button = '') =>
  `<form><div id="prompt-textarea" contenteditable="true"><p></p></div>${button}</form>`
const renderTurn = (innerHtml = '', key = 'a') =>
  `<div data-turn-key="${key}"><div data-user-message-bubble>Hi</div>${innerHtml}</div>`
const renderAnswer = (text) => `<div data-markdown-text-style="assistant-message">${text}</div>`
const renderOldTurn = (innerHtml) =>
  `<article data-testid="conversation-turn-2" data-turn="assistant">${innerHtml}</article>`
const CARD = `<div data-codex-approval-surface="true"><div role="alert">允许？</div><form><button type="button">拒绝</button>
  <div><button type="button">允许一次</button><button type="button" aria-haspopup="menu"></button></div></form></div>`
const QUOTED_ERRORS = `<p>The conversation is too long, please start a new one.</p><p>Too many requests</p><a href="/auth/login">Log in</a>`

it.each([
  [
    'ready',
    'a composer with a voice button',
    renderTurn() + renderComposer('<button type="button" aria-label="Start Voice"></button>'),
  ],
  ['ready', 'failures that are quoted', renderTurn(renderAnswer(QUOTED_ERRORS)) + renderComposer()],
  [
    'ready',
    'failures that are quoted, old',
    renderOldTurn(`<div data-message-author-role="assistant">${QUOTED_ERRORS}</div>`) + renderOldComposer(),
  ],
  [
    'ready',
    'failures that are hidden',
    `<div role="dialog" style="display:none">${QUOTED_ERRORS}</div>${renderTurn()}${renderComposer()}`,
  ],
  [
    'ready',
    'titles in the sidebar',
    `<nav><a href="/c/1">Log in</a><a href="/c/2">Suspicious activity detected</a></nav>${renderComposer()}`,
  ],
  ['ready', 'a card in an earlier turn', renderTurn(CARD) + renderTurn('', 'b') + renderComposer()],
  ['ready', 'the Stop dictation button', renderComposer('<button type="button" aria-label="Stop dictation"></button>')],
  [
    'ready',
    "Cloudflare's script on a working page",
    `<title>Just a moment</title><script src="/challenge-platform/x"></script>${renderComposer()}`,
  ],
  [
    'ready',
    'a main area with a composer',
    `<main data-app-shell-focus-area="main"><h1>Welcome back</h1>${renderComposer()}</main>`,
  ],
  [
    'generating',
    'the icon of Stop',
    renderTurn() + renderComposer('<button type="button" aria-label="?"><svg><path d="M4.5 5.75C4"/></svg></button>'),
  ],
  [
    'generating',
    'the label of Stop',
    renderTurn() + renderComposer('<button type="button" aria-label="Interrompi"></button>'),
  ],
  ['generating', 'End turn', renderOldComposer('<button type="button">End turn</button>')],
  ['approval', 'a card in Chinese', renderTurn(CARD) + renderComposer()],
  [
    'approval',
    'an old dialog',
    `${renderOldTurn('')}${renderOldComposer()}<div role="dialog"><h2>Allow ChatGPT to use X?</h2><button>Deny</button><button>Allow</button></div>`,
  ],
  ['approval', 'a bare alert', renderTurn('<div role="alert">Allow ChatGPT to use X?</div>') + renderComposer()],
  [
    'signed_out',
    "a guest's composer",
    `<header><a href="https://chatgpt.com/auth/login">Accedi</a></header>${renderComposer()}`,
  ],
  ['signed_out', 'the account chooser', '<h1>Welcome back</h1><button>Continue</button>'],
  [
    'unavailable',
    'a single button',
    '<div data-app-shell-focus-area="main"><div>Impossibile caricare</div><button>Riprova</button></div>',
  ],
  [
    'conversation_full',
    'the banner',
    `${renderTurn()}<div>You’ve reached the maximum length for this conversation, but…<button>Start new chat</button></div>${renderComposer()}`,
  ],
  [
    'rate_limited',
    'W#554: a dialog in Korean',
    `${renderComposer()}<div role="dialog"><h2>요청이 너무 많습니다</h2><button>알겠습니다</button></div>`,
  ],
  ['challenge', 'its form', '<title>Un momento…</title><form id="challenge-form"></form>'],
  ['unknown', 'a bare 403', '<h1>403 Forbidden</h1>'],
  ['unknown', 'an empty file', ''],
])('is %s with %s', async (state, _, html) => {
  await page.setContent(html)
  expect(await buildPageReport(createPageReader(page, buildMatchers({ selectors: {}, phrases: {} })))).toMatchObject({
    state,
  })
})

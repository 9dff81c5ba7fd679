import { readFile } from 'node:fs/promises'
import { createRequire } from 'node:module'
import { fileURLToPath } from 'node:url'
import { build } from 'rolldown'

const resolvePath = (file) => fileURLToPath(new URL(file, import.meta.url))
let assets

async function bundleAssets() {
  const sheets = [
    createRequire(import.meta.url).resolve('prosemirror-view/style/prosemirror.css'),
    resolvePath('page/style.css'),
  ]
  const { output } = await build({ input: resolvePath('page/main.js'), write: false, output: { format: 'iife' } })
  const styles = await Promise.all(sheets.map((sheet) => readFile(sheet, 'utf8')))
  return { script: output[0].code, style: styles.join('\n') }
}

/** Bundles once per process. */
export const getPageAssets = () => (assets ??= bundleAssets())

const renderDocument = (title, body, { language = 'en', head = '' } = {}) =>
  `<!doctype html><html lang="${language}"><head><meta charset="utf-8"><title>${title}</title>` +
  `<link rel="icon" href="data:,">${head}</head><body>${body}</body></html>`

/** A healthy page also loads a challenge-platform script. */
export const renderAppDocument = ({ style }, boot) =>
  renderDocument('ChatGPT', '<div id="root"></div>', {
    language: boot.language === 'ja' ? 'ja-JP' : 'en-US',
    head:
      `<style>${style}</style><script>window.boot = ${JSON.stringify(boot).replaceAll('<', '\\u003c')}</script>` +
      '<script defer src="/cdn/assets/app.js"></script><script async src="/cdn-cgi/challenge-platform/main.js"></script>',
  })

export const CHALLENGE_HTML = renderDocument(
  'Just a moment...',
  '<h1>chatgpt.com</h1><form id="challenge-form" method="post" action="/cdn-cgi/challenge-platform/answer">' +
    '<p>Verify you are human by completing the action below.</p><button>Verify you are human</button></form>',
)
export const FORBIDDEN_HTML = renderDocument('403 Forbidden', '<h1>403 Forbidden</h1>')
export const UNRECOGNISED_HTML = renderDocument(
  'ChatGPT',
  '<main><h1>A fresh look</h1><input><button>Go</button></main>',
)
export const SIGN_IN_HTML = renderDocument(
  'Log in or sign up',
  '<h1>Log in or sign up</h1><form action="/auth/callback"><button>Continue</button></form>',
)
export const SHARED_HTML = renderDocument('ChatGPT', '<main><p>This is a copy of a conversation.</p></main>')

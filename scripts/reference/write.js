import { mkdirSync, writeFileSync } from 'node:fs'
import { renderReferencePages } from './pages.js'

mkdirSync('docs/reference', { recursive: true })
for (const [name, text] of Object.entries(await renderReferencePages())) writeFileSync(`docs/reference/${name}`, text)

import { join } from 'node:path'
import { getErrorMessage } from '../../../../kernel/index.ts'
import type { ImportRecord } from '../../../contracts/index.ts'
import { decodeText } from '../../../lib/text.ts'
import { toJsonObject, listDirectory, toNonNegativeInteger, parseJson, readBytes, type SkipReporter } from './files.ts'

const START_MARKER = '<!-- chat-rollout:v1 '
const END_MARKER = '\n<!-- chat-rollout:v1:end -->'
const HEADINGS = ['Status', 'Progress', 'Next steps']

function parseReport(block: string): ImportRecord<'report'> {
  const header = toJsonObject(parseJson(Buffer.from(/^(.*) -->/.exec(block)?.[1] ?? '')))
  const at = toNonNegativeInteger(header.created_at_ms)
  const sections: string[] = []
  let precedingText = block.slice(0, Math.max(0, block.indexOf(END_MARKER)))
  for (const heading of HEADINGS) {
    const match = new RegExp(`\\n### ${heading} *\\n`).exec(precedingText)
    if (!match || at === undefined) throw new Error('it is incomplete')
    sections.push(precedingText.slice(0, match.index).trim())
    precedingText = precedingText.slice(match.index + match[0].length - 1)
  }
  const id = `report:${at}:${String(header.request_id).slice(0, 80)}`
  return { kind: 'report', id, at: at!, status: sections[1]!, progress: sections[2]!, nextSteps: precedingText.trim() }
}

export function parseRollout(bytes: Buffer, skip: SkipReporter): ImportRecord<'report'>[] {
  const [preamble, ...blocks] = `\n${decodeText(bytes).replaceAll(/\r\n?/g, '\n')}`.split(`\n${START_MARKER}`)
  const hasTrailingText = (block: string): boolean =>
    block.includes(END_MARKER) && /\S/.test(block.slice(block.indexOf(END_MARKER) + END_MARKER.length))
  if (!/^\s*(# Chat rollout\s*(.+\s*)?)?$/.test(preamble!.slice(0, 2000)) || blocks.some(hasTrailingText))
    skip('text outside its reports')
  const reports: ImportRecord<'report'>[] = []
  for (const [index, block] of blocks.entries()) {
    try {
      reports.push(parseReport(block))
    } catch (error) {
      skip(`report ${index + 1}: ${getErrorMessage(error)}`)
    }
  }
  return reports
}

/** Returns the reports in `rollouts/` and `rollout.md`, oldest first. */
export function readReports(chatDirectory: string, skip: SkipReporter): ImportRecord<'report'>[] {
  const archives = listDirectory(join(chatDirectory, 'rollouts'), 'files', skip).filter((name) => name.endsWith('.md'))
  const reports = [...archives.map((name) => `rollouts/${name}`), 'rollout.md'].flatMap((name) => {
    try {
      const bytes = readBytes(join(chatDirectory, name))
      return bytes ? parseRollout(bytes, (description) => skip(`${name}: ${description}`)) : []
    } catch (error) {
      skip(`${name}: ${getErrorMessage(error)}`)
      return []
    }
  })
  return reports.sort((a, b) => a.at - b.at)
}

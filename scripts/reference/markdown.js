export const formatCode = (text) => (text.includes('`') ? `\`\` ${text} \`\`` : `\`${text}\``)

const escapeCell = (text = '') => text.replaceAll('|', '\\|').replaceAll(/\s+/g, ' ').trim()

export const formatTable = (headers, rows) =>
  [headers, headers.map(() => '---'), ...rows].map((row) => `| ${row.map(escapeCell).join(' | ')} |`).join('\n')

/** Outside code spans, Markdown would parse `<name>` as HTML. */
export const escapeProse = (text = '') => text.replaceAll(/`[^`]*`|</g, (match) => (match === '<' ? '&lt;' : match))

export const formatPage = (title, ...parts) =>
  `${[`# ${title}`, '<!-- Made by `npm run reference`. -->', ...parts.flat(Infinity).filter(Boolean)].join('\n\n')}\n`

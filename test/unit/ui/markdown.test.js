import * as fc from 'fast-check'
import { expect, it } from 'vitest'
import { stripMarkdown } from '../../../plugins/lib/markdown-preview.ts'
import { foldText } from '../../../ui/core/markdown/fold.ts'
import { buildFallingQuotes, findAttributes, renderTags, renderText } from './markdown-support.js'

const TECHNICAL_TEXTS = [
  'edit __init__.py and snake_case_name',
  '2*3*4 and a * b * c and x**2 + y**2',
  'rm src/*.ts lib/*.js and **/*.md or **/*.txt',
  '*.log and *.tmp',
  'rm *foo*',
  'Run rm -rf build/ *foo* *bar* first',
  'ls *test* | wc -l && git add *spec*',
  'grep TODO *notes*',
  'cp *draft* backup/ && mv _old_ /tmp',
  'a*b*c and 2*3*4 and (a+b)*c*(d+e) and x[0]*y*z[1]',
  '__init__.py and __main__ and pkg/__init__.py and _private_.py',
  '*foo*.txt and src/*foo* and test_*_spec and *.test.*',
  'cp ~/a ~/b, about ~5 to ~7',
  String.raw`C:\Users\me\.config and \\server\share and /\.ts$/ and \(x\)`,
  'Array<string> and <div class="a"> &amp; &lt;',
  '[warn]: disk',
  '- old\n+ new',
  'SELECT COUNT(*), SUM(*) with "*" or "*"',
  'char *p, *q; int* a, int* b',
  '* * * * * cron',
  '* * * * *',
  '>= 5 is fine',
  '>>> print(1)',
  '+',
  'Traceback:\n  File "a.py"\n    foo()',
  String.raw`C:\proj\_build\*.txt and \\server\share\_x`,
  'items[0] and matrix[i][j]',
  String.raw`grep 'foo\|bar'`,
  'ignore **/dist and src/**/*.test.ts',
  '["**/dist","**/build/**", "*test*"]',
  'docker run \\\n  --rm \\\n  image \\',
  String.raw`\(\|v\| \le 1\)`,
  '\\[\na\n- c\n+ d *e* f\n> 0\n\\]',
  'So $$ a\n- c\n# d $$ and $a *b* c_{1}$',
  String.raw`find . -name \*test\* -o -name *spec* -exec rm {} \;`,
  String.raw`sed 's/\*/\#/; s/\<a\>/\~\_/'`,
  'f(*args, **kwargs) and g(**{a}, _private_1)',
  'handlers[name]() and a[i](x) and [a](b.md) and [x](javascript:alert(1))',
  'Jo <jo@example.test> and <std::vector>',
  '/**\n * Doc\n * comment\n */',
  '@@ -1,2 +1 @@\n # title\n- removed',
  '* 5 * * 1 backup',
  '#### banner ####',
  'a.b()\n~~~~^^~~',
  '42.',
]

it.each(TECHNICAL_TEXTS)('leaves technical text as it was typed: %j', (text) => {
  expect(renderTags(text)).toBe(`<p>${text}</p>`)
  expect(stripMarkdown(text)).toBe(text)
})

it('strips formatting from a preview, except inside code', () => {
  const markdown = '## Done\n- [x] **Fixed `a`** in `**b**`\n> 是**重要**的\n```sh\n# comment\n```'
  expect(stripMarkdown(markdown)).toBe('Done\nFixed a in **b**\n是重要的\n\n# comment\n')
})

it('loses no character of technical text, in any combination and in any block', async () => {
  const word = fc.stringMatching(/^[a-z]{1,6}$/)
  const template = fc.constantFrom(
    ...String.raw`**/W W/** W/**/*.W *.W W/* __W__ _W W_W_W *W **W W*W W**2 (*) ~/W \\W\_W 'W\|W' \W\* W\ $W <W> &W; W[0] W[W]() \(W_1*W\) --W=*W* "*" https://W.test/W_W_?W=*1`.split(
      ' ',
    ),
  )
  const term = fc.tuple(template, word).map(([pattern, name]) => pattern.replaceAll('W', name))
  const line = fc.array(fc.oneof(term, term, word), { minLength: 1, maxLength: 8 }).map((terms) => terms.join(' '))
  const prefix = fc.constantFrom('', '- ', '> ', '## ', '1. ')
  await fc.assert(
    fc.property(prefix, fc.array(line, { minLength: 1, maxLength: 3 }), (marker, lines) => {
      expect(renderText(lines.map((text) => marker + text).join('\n'))).toBe(lines.join('\n'))
      expect(stripMarkdown(lines.join('\n'))).toBe(lines.join('\n'))
    }),
    { numRuns: 2000 },
  )
})

it('loses no letter of any text, however its markers nest', async () => {
  const unit = fc.constantFrom(
    ...'é ß 字 * ** _ ~~ ` ``` \\ \\[ \\] $ [ ] ( ) ![ | -|- # \t'.split(' '),
    ' ',
    '\n',
    '\n\n',
    '> ',
    '- ',
    '1. ',
    '    ',
  )
  const keepLetters = (text) => text.replaceAll(/[^éß字]/g, '')
  await fc.assert(
    fc.property(fc.array(unit, { maxLength: 60, size: 'max' }), (units) => {
      expect(keepLetters(renderText(units.join('')))).toBe(keepLetters(units.join('')))
    }),
    { numRuns: 3000 },
  )
})

it.each([
  ['**bold**, *em*, _em_ and ~~gone~~', '<strong>bold</strong>, <em>em</em>, <em>em</em> and <del>gone</del>'],
  ['(**a**) 是**重要**的', '(<strong>a</strong>) 是<strong>重要</strong>的'],
  ['**a**/**b** Done.**c**', '<strong>a</strong>/<strong>b</strong> Done.<strong>c</strong>'],
  ['git@host.test:a/b.git', 'git@host.test:a/b.git'],
  ['**.env** and **/health**', '<strong>.env</strong> and <strong>/health</strong>'],
  [String.raw`\*plain\*`, '*plain*'],
  ['**注意：**请看**「这里」**。', '<strong>注意：</strong>请看<strong>「这里」</strong>。'],
  [
    '***a*** **b *c*** **src/** *Done.*',
    '<em><strong>a</strong></em> <strong>b <em>c</em></strong> <strong>src/</strong> <em>Done.</em>',
  ],
  [
    '**`a*`**: [**b**](https://b.test) **$5** or $6',
    '<strong><code>a*</code></strong>: <a><strong>b</strong></a> <strong>$5</strong> or $6',
  ],
  ['![plot](https://b.test/p.png) [](https://b.test)', '<a>Image: plot</a> <a>https://b.test</a>'],
])('still formats %s', (text, html) => {
  expect(renderTags(text)).toBe(`<p>${html}</p>`)
})

it.each([
  ['- a\n  - [x] b\n\n# c', '<ul><li>a<ul><li><input></input>b</li></ul></li></ul><h2>c</h2>'],
  ['> quoted\nreply', '<blockquote><p>quoted</p></blockquote><p>reply</p>'],
  ['- a\n\n- old\n+ new', '<ul><li>a</li></ul><p>- old\n+ new</p>'],
  ['```js a.js\n- *b*\n```', '<div><div>js a.js</div><pre><code>- *b*</code></pre></div>'],
  ['```diff\n@@ -1 +1 @@\n+ a\n```\n- b', '<div><pre><code>@@ -1 +1 @@\n+ a</code></pre></div><ul><li>b</li></ul>'],
])('renders the blocks of %j', (text, tags) => {
  expect(renderTags(text)).toBe(tags)
})

it.each([
  ['`a|b`', '<code>a|b</code>'],
  ['`a\\|b` or \\|', '<code>a|b</code> or |'],
  ["`grep 'a\\|b'`", "<code>grep 'a\\|b'</code>"],
  [String.raw`\(\|v\|\) $|x|$`, String.raw`\(\|v\|\) $|x|$`],
])('does not split the table cell %s', (cell, tags) => {
  expect(renderTags(`| a | b |\n|-|-|\n| ${cell} | 2 |`)).toContain(`<tr><td>${tags}</td><td>2</td></tr>`)
})

it('keeps the excess cells of a table row, and pads no short row', () => {
  expect(renderTags('a | b\n-|-\n1 | x || y')).toContain('<td>1</td><td>x || y</td>')
  const sparseTable = `${'|a'.repeat(200)}\n${'|-'.repeat(200)}${'\n|a'.repeat(200)}`
  expect(findAttributes(sparseTable, 'td', 'class')).toHaveLength(200)
})

it('keeps the text of blocks nested beyond the depth limit', () => {
  expect(renderText(buildFallingQuotes(26)).match(/line \d+/g)).toHaveLength(26)
  expect(renderText(`${'- '.repeat(200)}deep`)).toContain('deep')
})

it('keeps typed list numbers, and numbers a list of only ones sequentially', () => {
  expect(findAttributes('1. yes\n3. no', 'li', 'value')).toEqual(['1', '3'])
  expect(findAttributes('1. a\n1. b', 'li', 'value')).toEqual(['1', '2'])
})

it.each([
  '见 URL，再试一次。',
  '见URL。',
  '（URL）',
  '「URL」',
  'انظر URL، ثم',
  'URL؟',
  'देखें URL।',
  '«URL»',
  '“URL”',
  'URL…',
  'URL—then',
  'URL🎉',
  'See URL.',
  '(see URL), then',
  '<URL>',
  "['URL','b']",
  '{"a":"URL"}',
  '**URL**的',
  '[label](URL)',
])('ends the link in %s at the URL', (sentence) => {
  for (const url of ['https://example.com/a/7', 'https://example.com/wiki/中文_(a)?b=1,2&c=d#e']) {
    expect(findAttributes(sentence.replace('URL', url), 'a', 'href')).toEqual([url])
  }
})

it('gives each block the direction of its own first letter outside code', () => {
  const text = '# שלום\n\n# Hello\n\n- `npm` פריט\n\n- item\n\n> مرحبا\n\nא | b\n-|-'
  const directions = ['h2', 'li', 'blockquote', 'th'].map((tag) => findAttributes(text, tag, 'dir'))
  expect(directions).toEqual([['rtl', 'ltr'], ['rtl', 'ltr'], ['rtl'], ['rtl', 'ltr']])
})

it('folds the middle of a long message, and reopens a code block that spans the split', () => {
  const { head, tail } = foldText(`Log:\n\`\`\`sh\n${'# line\n'.repeat(3000)}\`\`\`\n**Deploy?**`)
  expect(head).toMatch(/^Log:[^]*# line\n$/)
  expect(renderTags(tail)).toMatch(/^<div><pre><code># line\n[^]*<\/div><p><strong>Deploy\?<\/strong><\/p>$/)
  expect(Object.values(foldText(`a${'🎉'.repeat(9000)}b`)).every((part) => part.isWellFormed())).toBe(true)
})

it.each([
  ['grep is *really* fast', 'really'],
  ['I *really* mean it', 'really'],
  ['Run rm and *really* check it', 'really'],
  ['Do not use rm. *Never* again', 'Never'],
  ['The form *must* be saved', 'must'],
  ['I cannot find *any* file', 'any'],
  ['Run ls\n*Then* stop', 'Then'],
  ['*Never run rm* here', 'Never run rm'],
])('keeps the emphasis in %j', (markdown, emphasizedText) => {
  expect(renderTags(markdown)).toContain(`<em>${emphasizedText}</em>`)
})

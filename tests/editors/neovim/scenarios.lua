-- Runs the scenario that $SCENARIO names. neovim.test.mjs then judges the files on disk.
local editor = dofile(vim.fs.joinpath(vim.fs.dirname(debug.getinfo(1, 'S').source:sub(2)), 'editor.lua'))
local scenarios = {}

function scenarios.redact()
  editor.fix('staging.md', 'secret', 'Redact the secret')
end

function scenarios.supersede()
  editor.fix('weekly.md', 'one-way-supersedes', 'Add superseded_by to daily.md')
end

function scenarios.rebuild_action()
  editor.fix('decisions/INDEX.md', 'stale-index', 'Rebuild the index')
end

function scenarios.rebuild_command()
  editor.open('weekly.md')
  editor.change(vim.cmd.LspMemlsRebuildIndex)
end

function scenarios.fix_file()
  editor.open('pool.md')
  editor.change(vim.cmd.LspMemlsFixAll)
end

function scenarios.fix_everything()
  editor.open('invoices.md')
  editor.change(function()
    vim.cmd.LspMemlsFixAll({ bang = true })
  end)
end

function scenarios.complete()
  editor.open('pool.md')
  editor.complete('5G$i, bil')
  editor.complete('orelations:<CR>  - type: relates-to<CR>    target: inv')
end

function scenarios.foreign_write()
  editor.open('staging.md')
  editor.finding('staging.md', 'secret')
  assert(vim.system({ 'cp', 'pool.md', 'written.md' }):wait().code == 0)
  editor.finding('written.md', 'unquoted-description')
  assert(vim.system({ 'rm', 'written.md' }):wait().code == 0)
  editor.cleared('written.md', 'unquoted-description')
end

function scenarios.no_repository()
  scenarios.redact()
  assert(vim.lsp.get_clients({ name = 'memls' })[1].root_dir == nil, 'the folder has a root after all')
end

function scenarios.one_server()
  local outside = vim.fs.joinpath(vim.env.HOME_MEMORY, 'pool.md')
  editor.open(outside)
  editor.finding(outside, 'unquoted-description')
  editor.open('invoices.md')
  editor.finding('../../docs/CLAUDE.md', 'secret')
  assert(#vim.lsp.get_clients({ name = 'memls' }) == 1, 'a second server started')
  editor.finding(outside, 'unquoted-description')
end

function scenarios.settings()
  vim.lsp.config('memls', { settings = { memls = { rules = { secret = 'info' } } } })
  editor.open('staging.md')
  assert(editor.finding('staging.md', 'secret').severity == vim.diagnostic.severity.INFO)
end

function scenarios.rename()
  editor.open('MEMORY.md')
  assert(vim.fn.search([[pool\.md]]) > 0)
  editor.change(function()
    vim.lsp.buf.rename('connections.md')
  end)
end

function scenarios.fold()
  editor.open('MEMORY.md')
  vim.cmd.LspMemlsContext()
  editor.wait('the report', function()
    return vim.bo.buftype == 'nofile' and vim.fn.search('% of 200 lines') > 0
  end)
  vim.cmd.close()
  editor.fix('MEMORY.md', 'index-truncated', 'Fold the index into sub-indexes')
end

function scenarios.search()
  vim.cmd.edit('src/mailer.ts')
  for _, command in ipairs({ 'MemlsAbout', 'MemlsSearch who throttles providers' }) do
    local found = editor.quickfix(command)
    assert(found == 'bounces.md:8: The provider throttled `src/mailer.ts` on $(date).', found)
  end
  assert(#vim.lsp.get_clients({ bufnr = 0 }) == 0, 'the server attached to the source file')
  vim.cmd('silent cfirst')
  editor.open(vim.fn.expand('%'))
  assert(#vim.lsp.get_clients({ name = 'memls' }) == 1, 'a second server started')
end

function scenarios.search_later()
  local outside = vim.fs.joinpath(vim.env.HOME_MEMORY, 'pool.md')
  editor.open(outside)
  editor.finding(outside, 'unquoted-description')
  scenarios.search()
end

function scenarios.cross()
  editor.open('.claude/memory/retries.md')
  editor.loaded()
  for pattern, place in pairs({ mailer = 'mailer.ts:2', ADR = '0052-retry.md:1' }) do
    editor.open('.claude/memory/retries.md')
    assert(vim.fn.search(pattern) > 0)
    vim.lsp.buf.definition()
    editor.wait('the cursor at ' .. place, function()
      return ('%s:%d'):format(vim.fn.expand('%:t'), vim.fn.line('.')) == place
    end)
  end
  editor.open('.claude/memory/retries.md')
  editor.complete('Go`src/ma')
end

function scenarios.count_notes()
  vim.cmd.edit('src/mailer.ts')
  editor.wait('the count', function()
    local namespace = vim.api.nvim_get_namespaces()['memls.notes']
    local mark = vim.api.nvim_buf_get_extmarks(0, namespace, 0, -1, { details = true })[1]
    return mark ~= nil and mark[4].virt_text[1][1] == '2 notes name this file (:MemlsAbout)'
  end)
  assert(#vim.lsp.get_clients({ bufnr = 0 }) == 0, 'the server attached to the source file')
  assert(#vim.diagnostic.get(0) == 0, 'the source file has diagnostics')
  local found = editor.quickfix('MemlsAbout')
  assert(found:match('^retries%.md:1: .*\n0052%-retry%.md:9: '), found)
end

function scenarios.no_memory()
  vim.cmd.edit('src/mailer.ts')
  assert(#vim.lsp.get_clients({ name = 'memls', _uninitialized = true }) == 0, 'a server started')
end

function scenarios.declaration()
  editor.open('.claude/memory/limits.md')
  editor.loaded()
  assert(vim.fn.search('ATTEMPTS') > 0)
  vim.lsp.buf.definition()
  editor.wait('the cursor at the declaration', function()
    return vim.fn.expand('%:t') == 'mailer.ts' and vim.fn.line('.') == 2
  end)
  editor.open('.claude/memory/limits.md')
  assert(vim.fn.search('mailer', 'e') > 0)
  editor.wait("the project's files, which are listed in the background", function()
    local params = vim.lsp.util.make_position_params(0, 'utf-8')
    local _, answer = next(vim.lsp.buf_request_sync(0, 'textDocument/completion', params) or {})
    return answer ~= nil and answer.result ~= nil
  end)
  editor.complete('Go`mail')
end

function scenarios.write_note()
  editor.fix('plain.md', 'broken-anchor', 'Point at #hard-bounces')
  assert(vim.fn.search('#hard') > 0)
  vim.lsp.buf.hover()
  editor.wait('the preview', function()
    local window = vim.b.lsp_floating_preview
    return window ~= nil and vim.list_contains(vim.fn.getbufline(vim.fn.winbufnr(window), 1, '$'), 'Never retry')
  end)
  vim.api.nvim_buf_delete(vim.fn.winbufnr(vim.b.lsp_floating_preview), { force = true })
  for _, step in ipairs({ { 'invoices', 'Link to invoices.md' }, { 'Ask', 'Add front matter' } }) do
    assert(vim.fn.search(step[1], 'cw') > 0)
    editor.act(step[2])
  end
  local found = editor.quickfix('lua vim.lsp.buf.workspace_symbol("hard bounces")')
  assert(found:match('mail%.md:3: .*Hard bounces'), found)
end

--- Neovim has no such command of its own. This is what its file managers do.
function scenarios.rename_source()
  editor.open('.claude/memory/retries.md')
  editor.loaded()
  local client = vim.lsp.get_clients({ name = 'memls' })[1]
  local function uri(path)
    return vim.uri_from_fname(vim.fn.fnamemodify(path, ':p'))
  end
  local files = { { oldUri = uri('src/mailer.ts'), newUri = uri('src/post.ts') } }
  editor.change(function()
    client:request('workspace/willRenameFiles', { files = files }, function(_, edit)
      vim.lsp.util.apply_workspace_edit(edit, client.offset_encoding)
    end)
  end)
end

vim.lsp.enable('memls')
local ok, problem = xpcall(scenarios[vim.env.SCENARIO], debug.traceback)
io.stdout:write(ok and 'finished' or problem)
vim.cmd('qall!')

-- :MemlsSearch and :MemlsAbout fill the quickfix list from any buffer. They use the configuration in lsp/memls.lua.
-- A source file shows how many notes name it. The server is asked by the file's path, and never attaches to it.

local START_TIME_MS = 10000
local START_POLL_MS = 50

--- A source file starts the server only in a project that has one of these at its top.
local MEMORY_MARKERS = {
  'AGENTS.md', 'CLAUDE.md', 'GEMINI.md', 'MEMORY.md', 'memls.toml', '.memls.toml', 'memory/MEMORY.md', 'memory-bank',
  '.claude/memory', '.claude/agent-memory', '.claude/rules', '.cursor/rules', '.serena/memories', 'docs/adr',
}

--- Returns the running server, or starts one for the current buffer's project. It may not be ready yet.
---@return vim.lsp.Client?
local function start_server()
  local config = vim.deepcopy(vim.lsp.config.memls)
  config.root_dir = vim.fs.root(0, config.root_markers) or vim.fn.getcwd()
  local id = vim.lsp.start(config, { attach = false, reuse_client = config.reuse_client })
  return id and vim.lsp.get_client_by_id(id)
end

--- Returns the server, started if need be, once it knows the current buffer's project.
---@return vim.lsp.Client?
local function server()
  local client = start_server()
  if not client then
    return nil
  end
  vim.wait(START_TIME_MS, function()
    return client.initialized or client:is_stopped()
  end, 10)
  if not client.initialized then
    return nil
  end
  vim.lsp.config.memls.announce_project(client, 0)
  return client
end

---@param hit table
local function quickfix_item(hit)
  return {
    filename = vim.uri_to_fname(hit.location.uri),
    lnum = hit.location.range.start.line + 1,
    text = hit.text ~= '' and hit.text or hit.description,
  }
end

---@param command string
---@param question table
---@param title string
---@param if_none string
local function search(command, question, title, if_none)
  local client = server()
  if not client then
    return vim.notify('memls did not start. :checkhealth vim.lsp says why.', vim.log.levels.ERROR)
  end
  local params = { command = command, arguments = { question } }
  client:request('workspace/executeCommand', params, function(err, result)
    if err then
      vim.notify(err.message, vim.log.levels.ERROR)
    elseif #result.hits == 0 then
      vim.notify(if_none)
    else
      vim.fn.setqflist({}, ' ', { title = title, items = vim.tbl_map(quickfix_item, result.hits) })
      vim.cmd('botright copen')
    end
  end)
end

vim.api.nvim_create_user_command('MemlsSearch', function(call)
  local title = 'Memory: ' .. (call.args == '' and 'the newest' or call.args)
  search('memls.search', { words = call.args }, title, 'memls: no note answers that')
end, { nargs = '*', desc = 'Search memory; with no words, list the newest notes' })

vim.api.nvim_create_user_command('MemlsAbout', function(call)
  local file = call.args
  if file == '' and vim.bo.buftype == '' then
    file = vim.api.nvim_buf_get_name(0)
  end
  if file == '' then
    return vim.notify('memls: this buffer has no file. Name one: :MemlsAbout PATH', vim.log.levels.WARN)
  end
  local name = vim.fn.fnamemodify(file, ':~:.')
  local uri = vim.uri_from_fname(vim.fn.fnamemodify(file, ':p'))
  local title, if_none = 'Notes about ' .. name, 'memls: no note names ' .. name
  if call.args == '' then
    -- These are the notes that the file's first line counts.
    search('memls.notesAbout', { uri = uri }, title, if_none)
  else
    search('memls.search', { about = uri }, title, if_none)
  end
end, { nargs = '?', complete = 'file', desc = 'List the notes that name this file, or the one given' })

local namespace = vim.api.nvim_create_namespace('memls.notes')

---@param bufnr integer
local function has_memory(bufnr)
  local root = vim.fs.root(bufnr, vim.lsp.config.memls.root_markers)
  return root ~= nil and vim.iter(MEMORY_MARKERS):any(function(marker)
    return vim.uv.fs_stat(vim.fs.joinpath(root, marker)) ~= nil
  end)
end

--- Shows the count at the end of the buffer's first line, once the server is ready. It never makes the user wait.
---@param client vim.lsp.Client
---@param bufnr integer
local function show_count(client, bufnr)
  if client:is_stopped() or not vim.api.nvim_buf_is_loaded(bufnr) then
    return
  end
  if not client.initialized then
    return vim.defer_fn(function()
      show_count(client, bufnr)
    end, START_POLL_MS)
  end
  if has_memory(bufnr) then
    vim.lsp.config.memls.announce_project(client, bufnr)
  end
  local params = { command = 'memls.notesAbout', arguments = { vim.uri_from_bufnr(bufnr) } }
  client:request('workspace/executeCommand', params, function(err, result)
    if err or not vim.api.nvim_buf_is_loaded(bufnr) then
      return
    end
    vim.api.nvim_buf_clear_namespace(bufnr, namespace, 0, -1)
    if #result.hits > 0 then
      local notes = #result.hits == 1 and '1 note names' or #result.hits .. ' notes name'
      local label = { notes .. ' this file (:MemlsAbout)', 'LspCodeLens' }
      vim.api.nvim_buf_set_extmark(bufnr, namespace, 0, 0, { virt_text = { label }, right_gravity = false })
    end
  end, bufnr)
end

vim.api.nvim_create_autocmd({ 'BufEnter', 'FocusGained' }, {
  group = vim.api.nvim_create_augroup('memls.notes', {}),
  desc = 'Count the notes that name a source file',
  callback = function(event)
    local buffer = vim.bo[event.buf]
    local has_name = vim.api.nvim_buf_get_name(event.buf) ~= ''
    local is_source = buffer.buftype == '' and buffer.filetype ~= 'markdown' and has_name
    if not is_source or vim.g.memls_count_notes == false or not vim.lsp.is_enabled('memls') then
      return
    end
    local client = vim.lsp.get_clients({ name = 'memls' })[1]
    if not client and has_memory(event.buf) then
      client = start_server()
    end
    if client then
      show_count(client, event.buf)
    end
  end,
})

-- :MemlsSearch and :MemlsAbout fill the quickfix list from any buffer. They use the configuration in lsp/memls.lua.

local START_TIME_MS = 10000

--- Returns the server, started if need be, once it knows the current buffer's project.
---@return vim.lsp.Client?
local function server()
  local config = vim.deepcopy(vim.lsp.config.memls)
  config.root_dir = vim.fs.root(0, config.root_markers) or vim.fn.getcwd()
  local id = vim.lsp.start(config, { attach = false, reuse_client = config.reuse_client })
  local client = id and vim.lsp.get_client_by_id(id)
  if not client then
    return nil
  end
  vim.wait(START_TIME_MS, function()
    return client.initialized or client:is_stopped()
  end, 10)
  if not client.initialized then
    return nil
  end
  config.announce_project(client, 0)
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

---@param question table
---@param title string
---@param if_none string
local function search(question, title, if_none)
  local client = server()
  if not client then
    return vim.notify('memls did not start. :checkhealth vim.lsp says why.', vim.log.levels.ERROR)
  end
  local params = { command = 'memls.search', arguments = { question } }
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
  search({ words = call.args }, title, 'memls: no note answers that')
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
  search({ about = uri }, 'Notes about ' .. name, 'memls: no note names ' .. name)
end, { nargs = '?', complete = 'file', desc = 'List the notes that name this file, or the one given' })

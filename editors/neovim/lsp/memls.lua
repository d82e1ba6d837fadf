---@brief
---
--- A language server for the Markdown files in which coding agents keep their memory.
--- Other Markdown gets no diagnostics.
---
--- Install it with `cargo install --locked --path .` in a checkout of memls.
---
--- Buffer commands:
--- - `:LspMemlsRebuildIndex` brings the indexes of this memory up to date; with `!`, of all memory.
--- - `:LspMemlsFixAll` applies the safe fixes in this file; with `!`, in all memory.
--- - `:LspMemlsContext` shows what an agent loads at start.
---
--- Settings have the keys of `memls.toml`:
---
--- ```lua
--- vim.lsp.config('memls', {
---   settings = { memls = { rules = { ['body-over-budget'] = 'off' } } },
--- })
--- ```

---@param client vim.lsp.Client
---@param command string
---@param argument? string|table
---@param on_result? fun(result: any)
local function execute(client, command, argument, on_result)
  client:request('workspace/executeCommand', { command = command, arguments = { argument } }, function(err, result)
    if err then
      vim.notify(err.message, vim.log.levels.ERROR)
    elseif on_result then
      on_result(result)
    end
  end)
end

---@param client vim.lsp.Client
---@param bufnr integer
local function show_context(client, bufnr)
  execute(client, 'memls.showContext', { uri = vim.uri_from_bufnr(bufnr), quiet = true }, function(report)
    local lines = vim.split(report.text, '\n', { trimempty = true })
    local scratch = vim.api.nvim_create_buf(false, true)
    vim.api.nvim_buf_set_lines(scratch, 0, -1, true, lines)
    vim.bo[scratch].modifiable = false
    vim.bo[scratch].bufhidden = 'wipe'
    vim.api.nvim_open_win(scratch, true, { split = 'below', height = math.max(1, math.min(#lines, 20)) })
  end)
end

--- Neovim does not tell a reused server about the project of a new buffer.
---@param client vim.lsp.Client
---@param bufnr integer
local function announce_project(client, bufnr)
  local root = client.config.root_markers and vim.fs.root(bufnr, client.config.root_markers)
  if not root then
    return
  end
  local folder = { uri = vim.uri_from_fname(root), name = root }
  client.workspace_folders = client.workspace_folders or {}
  for _, known in ipairs(client.workspace_folders) do
    if known.uri == folder.uri then
      return
    end
  end
  table.insert(client.workspace_folders, folder)
  client:notify('workspace/didChangeWorkspaceFolders', { event = { added = { folder }, removed = {} } })
end

---@type vim.lsp.Config
return {
  cmd = { 'memls', 'lsp' },
  filetypes = { 'markdown' },
  -- No root is required: Claude Code keeps a project's memory outside any repository.
  root_markers = { { 'memls.toml', '.memls.toml' }, '.git' },
  -- The project's server reports on that memory too, so a second one would show each finding twice.
  reuse_client = function(client, config)
    return client.name == config.name and not client:is_stopped()
  end,
  before_init = function(params, config)
    params.initializationOptions = params.initializationOptions or vim.tbl_get(config, 'settings', 'memls')
  end,
  commands = {
    -- What the code lens of MEMORY.md runs.
    ['memls.showContext'] = function(_, context)
      show_context(assert(vim.lsp.get_client_by_id(context.client_id)), context.bufnr)
    end,
  },
  -- For plugin/memls.lua, whose commands also run in buffers that the server is not attached to.
  announce_project = announce_project,
  on_attach = function(client, bufnr)
    announce_project(client, bufnr)

    local function define(name, command, desc)
      vim.api.nvim_buf_create_user_command(bufnr, name, function(call)
        execute(client, command, not call.bang and vim.uri_from_bufnr(bufnr) or nil)
      end, { bang = true, desc = desc })
    end
    define('LspMemlsRebuildIndex', 'memls.rebuildIndex', 'Rebuild the indexes of this memory (! for all memory)')
    define('LspMemlsFixAll', 'memls.fixAll', 'Apply the safe fixes in this file (! for all memory)')
    vim.api.nvim_buf_create_user_command(bufnr, 'LspMemlsContext', function()
      show_context(client, bufnr)
    end, { desc = 'Show what an agent loads at start' })
  end,
}

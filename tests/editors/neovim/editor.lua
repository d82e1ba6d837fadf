-- What a user does in Neovim, each waiting for its effect.
local editor = {}

function editor.wait(what, condition)
  assert(vim.wait(tonumber(vim.env.PATIENCE_MS), condition, 20), 'gave up waiting for ' .. what)
end

function editor.open(path)
  vim.cmd.edit(vim.fn.fnameescape(path))
  editor.wait('memls to attach to ' .. path, function()
    return vim.fn.exists(':LspMemlsFixAll') == 2
  end)
end

--- Waits until the server has read the whole project, as it does before it lists references.
function editor.loaded()
  local params = vim.lsp.util.make_position_params(0, 'utf-8')
  params.context = { includeDeclaration = false }
  assert(vim.lsp.buf_request_sync(0, 'textDocument/references', params, tonumber(vim.env.PATIENCE_MS)))
end

function editor.findings(path, rule)
  local bufnr = vim.fn.bufadd(vim.fn.fnamemodify(path, ':p'))
  return vim.tbl_filter(function(diagnostic)
    return diagnostic.code == rule
  end, vim.diagnostic.get(bufnr))
end

--- Waits for exactly one finding, so that one shown twice fails.
function editor.finding(path, rule)
  editor.wait(('one %s in %s'):format(rule, path), function()
    return #editor.findings(path, rule) == 1
  end)
  return editor.findings(path, rule)[1]
end

function editor.cleared(path, rule)
  editor.wait(('%s to leave %s'):format(rule, path), function()
    return #editor.findings(path, rule) == 0
  end)
end

--- Runs `act`, waits until it has edited a buffer, and saves.
function editor.change(act)
  act()
  editor.wait('an edit', function()
    return #vim.fn.getbufinfo({ bufmodified = 1 }) > 0
  end)
  vim.cmd('silent wall')
end

--- Applies the code action at the cursor that has this title, and saves.
function editor.act(title)
  editor.change(function()
    vim.lsp.buf.code_action({
      apply = true,
      filter = function(action)
        return action.title == title
      end,
    })
  end)
end

function editor.fix(path, rule, title)
  editor.open(path)
  local finding = editor.finding(path, rule)
  vim.api.nvim_win_set_cursor(0, { finding.lnum + 1, finding.col })
  editor.act(title)
  editor.cleared(path, rule)
end

--- Runs `command`, and returns the file name, line and text of each item of the new quickfix list.
function editor.quickfix(command)
  vim.fn.setqflist({}, 'f')
  vim.cmd(command)
  editor.wait('the results of ' .. command, function()
    return vim.bo.buftype == 'quickfix'
  end)
  vim.cmd.cclose()
  return table.concat(vim.tbl_map(function(item)
    return ('%s:%d: %s'):format(vim.fs.basename(vim.fn.bufname(item.bufnr)), item.lnum, item.text)
  end, vim.fn.getqflist()), '\n')
end

--- Types `keys`, which end in insert mode, asks for completion, and accepts the first item.
function editor.complete(keys)
  vim.o.completeopt = 'menuone,noinsert'
  vim.bo.autoindent, vim.bo.formatoptions = false, ''
  local timer, deadline = assert(vim.uv.new_timer()), vim.uv.now() + tonumber(vim.env.PATIENCE_MS)
  local accepted = false
  timer:start(20, 20, vim.schedule_wrap(function()
    if timer:is_active() and (vim.fn.pumvisible() == 1 or vim.uv.now() > deadline) then
      timer:stop()
      accepted = vim.fn.pumvisible() == 1
      vim.api.nvim_input(accepted and '<C-y><Esc>' or '<Esc>')
    end
  end))
  vim.api.nvim_feedkeys(vim.keycode(keys .. '<C-x><C-o>'), 'tx!', false)
  timer:close()
  assert(accepted, 'no completion after ' .. keys)
  vim.cmd('silent write')
end

return editor

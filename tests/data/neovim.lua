-- Opens k.py, waits for its diagnostic, applies the fix, and waits for the diagnostic to clear.
vim.lsp.config("tal", { cmd = { arg[1], "-m", "triton_ascend_lint", "server" }, filetypes = { "python" } })
vim.lsp.enable("tal")
vim.cmd("edit k.py")
vim.bo.filetype = "python"

local function wait_for(count)
  assert(vim.wait(120000, function() return #vim.diagnostic.get(0) == count end), "timed out")
end

wait_for(1)
local found = vim.diagnostic.get(0)[1]
assert(found.code == "TAL101")
assert(vim.api.nvim_buf_get_text(0, found.lnum, found.col, found.end_lnum, found.end_col, {})[1] == "tl.sum(x, 0)")
vim.api.nvim_win_set_cursor(0, { found.lnum + 1, found.col })
vim.lsp.buf.code_action({ apply = true, filter = function(action) return vim.startswith(action.title, "Fix") end })
wait_for(0)
vim.cmd("write")

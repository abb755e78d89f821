local user = require('user')

-- The server attaches in the order of opening, so the last file shows that all were considered.
for index = 1, #arg - 1 do
  vim.cmd.edit(arg[index])
end
user.go_to_conflict(arg[#arg])

local attached = {}
for _, file in ipairs(arg) do
  attached[file] = #vim.lsp.get_clients({ name = 'cudalint', bufnr = vim.fn.bufnr(file) }) > 0
end
user.report(attached)

vim.opt.runtimepath:append(vim.env.PLUGIN)
package.path = vim.fs.dirname(vim.env.INIT) .. '/?.lua;' .. package.path

vim.lsp.enable('cudalint')
